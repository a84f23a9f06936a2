/** Mounts a run kind's settings in the side panels of the Hopfield and TSP labs. */

import { getByName } from "../api/catalog.ts";
import type { Setting } from "../api/types.ts";
import type { Store } from "../state/store.ts";
import type { Control } from "./field.ts";
import { getKindSettings, mountForm } from "./form.ts";
import { createFormula } from "./formula.ts";

/** Appends controls for a run kind once the catalog has loaded, and keeps them in sync with the spec. */
export function mountKindSettings(
  root: HTMLElement,
  store: Store,
  kind: string,
  buildControls: (getSetting: (name: string) => Setting, formula: Control) => Control[],
) {
  mountForm(root, store, (catalog) => {
    const element = createFormula("kinds", getByName(catalog.kinds, kind));
    element.dataset.control = "formula";
    return buildControls((name) => getKindSettings(catalog, kind)[name], { element, show() {} });
  });
}
