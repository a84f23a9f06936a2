import type { Actions } from "../../run/actions.ts";
import type { Diagram, Unit } from "./diagram-model.ts";
import { isSameUnit } from "./diagram-model.ts";
import type { NetworkEditorStore } from "./state.ts";

/**
 * Stores the highlighted unit (the hovered unit, or else the inspected one) and requests its full-size
 * activation map.
 */
export function mountHighlight(_root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  let watchedUnit: Unit | null = null;
  store.set({ hovered: null, inspected: null, highlighted: null });

  store.watch(["diagram", "hovered", "inspected"], (diagram: Diagram, hovered, inspected) => {
    const { columns, hasMaps } = diagram;
    const highlightedUnit: Unit | null =
      [hovered, inspected].find(
        (candidate) => candidate && candidate.unit < columns[candidate.layer + 1]?.count,
      ) ?? null;
    store.set({ highlighted: highlightedUnit });

    // While weights are edited, the main plot keeps showing the output, unless the inspected unit has no
    // tile.
    const isEnlarged =
      highlightedUnit &&
      (highlightedUnit === hovered || !columns[highlightedUnit.layer + 1].tiles[highlightedUnit.unit]);
    // An output unit needs no extra visualization, because the main plot already shows it.
    const requestedUnit =
      hasMaps && isEnlarged && highlightedUnit.layer + 2 < columns.length ? highlightedUnit : null;
    if (isSameUnit(requestedUnit, watchedUnit)) return;
    watchedUnit = requestedUnit;
    if (requestedUnit)
      actions.watch({
        type: "unit",
        layer: requestedUnit.layer,
        unit: requestedUnit.unit,
        cut: store.get("slicePlane"),
      });
    else actions.unwatch("unit");
  });
}
