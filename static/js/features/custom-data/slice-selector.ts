import { createElement, queryRequired } from "../../lib/dom.ts";
import type { Actions } from "../../run/actions.ts";
import type { CustomDataStore } from "./state.ts";

const SLICED_VISUALIZATIONS = ["points", "inputs", "boundary", "units", "prediction"];

/**
 * Selects the 2-D slice of a table that the heatmaps show. The slice plane in the store has two `axes` and
 * the row `at` that it passes through.
 */
export function mountSliceSelector(root: HTMLElement, store: CustomDataStore, actions: Actions) {
  const axisSelects = [...root.querySelectorAll("select")];
  const labElement = queryRequired(document, ".playground");
  let columnsKey = "";

  for (const [index, select] of axisSelects.entries()) {
    select.onchange = () => {
      const axes = axisSelects.map(({ selectedIndex }) => selectedIndex);
      if (axes[0] === axes[1]) axes[1 - index] = store.get("points").info.axes[index];
      store.set({ slicePlane: { ...store.get("slicePlane"), axes } });
    };
  }

  store.watch(["slicePlane"], (slicePlane) => {
    for (const type of SLICED_VISUALIZATIONS) actions.watch({ type, cut: slicePlane });
  });
  // `columns` is undefined for most datasets, so it cannot be watched. It changes only with a frame, so watch
  // `run`.
  store.watch(["run"], () => {
    const { names = [], levels } = store.get("columns")?.info ?? {};
    const key = JSON.stringify([names, levels]);
    if (key === columnsKey) return;
    columnsKey = key;
    labElement.classList.toggle("tabular", names.length > 0);
    root.hidden = names.length <= 2;
    for (const select of axisSelects)
      select.replaceChildren(...names.map((name: string) => createElement("option", {}, name)));
    if (store.get("slicePlane")) store.set({ slicePlane: {} });
  });
  store.watch(["points", "columns"], ({ info }) => {
    for (const [index, select] of axisSelects.entries()) select.selectedIndex = info.axes[index];
  });
}
