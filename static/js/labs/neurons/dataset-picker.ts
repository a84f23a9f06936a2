import { getByName } from "../../api/catalog.ts";
import type { CatalogEntry, Spec } from "../../api/types.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import type { NeuronsStore } from "./state.ts";

type DatasetOption = { label: string; about: string; data: Spec; draw: DrawFunction };

/** Shows datasets as thumbnails. Selecting one restarts the run. */
export function mountDatasetPicker(
  root: HTMLElement,
  store: NeuronsStore,
  actions: Actions,
  options: DatasetOption[],
) {
  for (const { label, about, data, draw } of options) {
    const canvas = createElement("canvas", { "aria-hidden": "true" });
    const onclick = () => actions.edit({ data }, { restart: true });
    const button = createElement(
      "button",
      { type: "button", "aria-label": label, "data-tip": `${label}\n${about}`, onclick },
      canvas,
    );
    const render = createCanvasRenderer(canvas);
    queryRequired(root, ".thumbnails").append(button);
    store.watch(["theme"], () => render(draw));
    store.watch(["spec"], (spec) => {
      const isSelected = ["name", "x", "y"].every((key) => String(data[key]) === String(spec.data[key]));
      button.ariaPressed = String(isSelected);
    });
  }
}

export function getCatalogEntry(store: NeuronsStore, family: string, name: string): CatalogEntry {
  return getByName(store.get("catalog")[family], name);
}
