import { createInput } from "../../controls/field.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import type { Diagram, Unit } from "./diagram-model.ts";
import { getUnitName } from "./diagram-model.ts";
import { openPopoverBeside } from "./popover-position.ts";
import type { NetworkEditorStore } from "./state.ts";
import { drawTiles } from "./thumbnails.ts";
import { createWeightForm } from "./weight-form.ts";

/** Popover for the store's `inspected` unit: its activation map, and its editable bias and weights. */
export function mountInspector(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const popover = queryRequired(root, ".inspector");
  const canvas = queryRequired(popover, "canvas", HTMLCanvasElement);
  const renderMap = createCanvasRenderer(canvas, 0.03);
  let weightForm: ReturnType<typeof createWeightForm> | null = null;
  let shapeKey = "";

  const close = () => popover.togglePopover(false);
  queryRequired(popover, ".close").onclick = close;
  popover.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "closed") store.set({ inspected: null });
  });

  /** Creates an input that selects a unit by number, for a layer that has more units than tiles. */
  function createUnitPicker({ layer, unit }: Unit, count: number) {
    const about = t("Type the number of any unit in this layer.");
    const { element, show } = createInput(
      { name: "", label: t("Unit"), about, type: "integer", default: 1, min: 1, max: count },
      (number: number) => store.set({ inspected: { layer, unit: number - 1 } }),
    );
    show(unit + 1);
    return element;
  }

  store.watch(["inspected"], (inspectedUnit) => {
    weightForm = null;
    if (!inspectedUnit) return;
    const diagram: Diagram = store.get("diagram");
    const { layer, unit } = inspectedUnit;
    const { count, tiles } = diagram.columns[layer + 1];
    const isOutput = layer + 2 === diagram.columns.length;
    const hadFocus = popover.contains(document.activeElement);

    weightForm = createWeightForm(store, actions, inspectedUnit);
    queryRequired(popover, "h3").textContent = popover.ariaLabel = getUnitName(diagram, inspectedUnit);
    queryRequired(popover, ".body").replaceChildren(
      count > tiles.length ? createUnitPicker(inspectedUnit, count) : "",
      weightForm.element,
    );
    queryRequired(popover, ".ablation").hidden = isOutput;
    canvas.hidden = !diagram.hasMaps || unit >= tiles.length;
    const anchorSelector = unit < tiles.length ? `[data-unit="${unit}"]` : ".show-more";
    openPopoverBeside(popover, queryRequired(root, `[data-layer="${layer}"]${anchorSelector}`), root);
    if (inspectedUnit.row !== undefined) queryRequired(popover, ".selected-weight [type=range]").focus();
    if (hadFocus) popover.querySelector("input")?.focus();
  });
  // Until the run is in sync, the server's weights are older than the slider values.
  store.watch(["weights", "isSynced"], (_, isSynced) => isSynced && weightForm?.show());
  store.watch(["inspected", "units", "theme"], (inspectedUnit, { arrays }) => {
    if (!inspectedUnit || !arrays[inspectedUnit.layer]) return;
    const { shape, data } = arrays[inspectedUnit.layer];
    const mapSize = data.length / shape[0];
    const unitMap = data.subarray(inspectedUnit.unit * mapSize, (inspectedUnit.unit + 1) * mapSize);
    renderMap(
      (context, box) =>
        unitMap.length && drawTiles(context, [box], { shape: shape.with(0, 1), data: unitMap }),
    );
  });
  // Close when the architecture changes, because the indices would refer to another unit. A panel resize does
  // not close it.
  store.watch(["diagram"], ({ columns }: Diagram) => {
    const newShapeKey = JSON.stringify(columns, ["count", "pieces", "inputIndices"]);
    if (newShapeKey !== shapeKey) close();
    shapeKey = newShapeKey;
  });
}
