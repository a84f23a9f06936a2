import type { CatalogEntry } from "../api/types.ts";
import { t } from "../lib/i18n.ts";
import type { Actions } from "../run/actions.ts";
import type { Store } from "../state/store.ts";
import type { Control } from "./field.ts";
import { createSelect } from "./field.ts";
import { createSpecControls } from "./spec-binding.ts";

/** Creates a menu of the datasets in `entries`, and controls for the settings of the selected one. */
export function createDatasetMenu(
  store: Store,
  actions: Actions,
  entries: CatalogEntry[],
  onSelect: (name: string) => void,
): { menu: Control; settings: Control } {
  const { createField, createEntryControls } = createSpecControls(store, actions);
  const heading = { label: t("Dataset"), about: t("What the network learns from.") };
  const { element, show } = createSelect(heading, entries, onSelect);
  element.dataset.control = "data.name";
  return {
    menu: { element, show: (spec) => show(spec.data.name) },
    settings: createEntryControls(store.get("catalog").datasets, "data.name", (entry) =>
      entry.settings.map((setting) => createField(setting, `data.${setting.name}`)),
    ),
  };
}
