import type { Tensor, Visualization } from "../../api/types.ts";
import { requireValue } from "../../lib/assertions.ts";
import { positionElement, queryRequired } from "../../lib/dom.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { getPlotExtent, isClassification } from "../../plot/model-output.ts";
import type { Diagram } from "./diagram-model.ts";
import type { NetworkEditorStore } from "./state.ts";
import type { TileStyle } from "./thumbnails.ts";
import { drawEmptyTiles, drawTiles } from "./thumbnails.ts";

/**
 * Draws each unit's activation map. The output maps have their own canvas, because they change on every frame
 * and the others rarely.
 */
export function mountActivationMaps(root: HTMLElement, store: NetworkEditorStore) {
  const renderUnits = createCanvasRenderer(queryRequired(root, "canvas.maps", HTMLCanvasElement), 0.05);
  const outputCanvas = queryRequired(root, "canvas.outputs", HTMLCanvasElement);
  const renderOutputs = createCanvasRenderer(outputCanvas, 0.03);

  function drawUnits({ columns, hasMaps }: Diagram) {
    renderUnits((context) => {
      for (const [index, { tiles }] of columns.slice(0, -1).entries()) {
        const activationMaps = index
          ? store.get("units")?.arrays[index - 1]
          : store.get("inputs")?.arrays[""];
        if (hasMaps && activationMaps) drawTiles(context, tiles, activationMaps);
        else drawEmptyTiles(context, tiles, index && !hasMaps ? 1 : undefined);
      }
    });
  }

  function drawOutputs({ columns, hasMaps }: Diagram) {
    const { x, y, tiles } = columns[columns.length - 1];
    const [activationMaps, points] = [store.get("boundary")?.arrays[""], store.get("points")];
    renderOutputs((context) => {
      context.translate(-x, -y);
      if (hasMaps && activationMaps && points)
        drawTiles(context, tiles, activationMaps, getOutputStyle(activationMaps, points));
      else drawEmptyTiles(context, tiles, tiles.length > 1 ? 0 : undefined);
    });
  }

  store.watch(["diagram"], ({ columns }) => positionElement(outputCanvas, requireValue(columns.at(-1))));
  // Watch each key separately, because some datasets never have these visualizations.
  for (const key of ["theme", "inputs", "units"] as const) store.watch(["diagram", key], drawUnits);
  for (const key of ["theme", "boundary"] as const) store.watch(["diagram", key], drawOutputs);
}

function getOutputStyle({ shape: [channels] }: Tensor, points: Visualization): TileStyle {
  const { strong } = getPalette();
  const colormaps = isClassification(points) && channels > 1 ? strong.classes : [strong.signed];
  return { colormaps, range: getPlotExtent(points).slice(2), zero: isClassification(points) ? 0.5 : 0 };
}
