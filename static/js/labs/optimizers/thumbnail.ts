import type { Visualization } from "../../api/types.ts";
import { createScale } from "../../plot/axes.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { createDiscs, createPolyline, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette, toColorIndex } from "../../plot/colors.ts";
import { applyColormap, drawSampleGrid } from "../../plot/heatmap.ts";
import { createLossThumbnail, getMatchingColumns } from "../../plot/thumbnail.ts";
import { toHeightMap } from "./height-scale.ts";

export function createTrajectoryThumbnail(
  lossSurface: Visualization | undefined,
  history: Visualization,
): DrawFunction {
  if (!lossSurface) return createLossThumbnail(history);
  const { side: sideLength, values } = toHeightMap(lossSurface.arrays[""]);
  const [xs, ys] = [getMatchingColumns(history, /\bx$/), getMatchingColumns(history, /\by$/)];
  return (context, box) => {
    const toPixels = createScale(box, lossSurface.info.extent);
    drawSampleGrid(
      context,
      box,
      applyColormap(Uint8Array.from(values, toColorIndex), sideLength, getPalette().lossColormap),
    );
    for (const [index, x] of xs.entries()) {
      const path = x.map((value, pointIndex) => toPixels(value, ys[index]?.[pointIndex]));
      const color = getPalette().classes[index % 10];
      strokePath(context, createPolyline(path), color, 1.5);
      fillPath(context, createDiscs(path.slice(-1), 3), color);
    }
  };
}
