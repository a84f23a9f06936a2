/** Draws the output of a network or a unit over a 1-D or 2-D input space, at any size. */

import type { Tensor, Visualization } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { createScale, drawGridlines } from "./axes.ts";
import type { Context2D } from "./canvas.ts";
import { createPolyline, strokePath, withClip } from "./canvas.ts";
import { getPalette } from "./colors.ts";
import { drawClassRegions, drawHeatmap } from "./heatmap.ts";

export const isClassification = (points: Visualization) => points.info.task === "classification";

/** Returns the plot's extent. For 1-D classification, the y axis is the probability. */
export function getPlotExtent(points: Visualization): number[] {
  const { extent, dimensions } = points.info;
  return dimensions === 1 && isClassification(points) ? [extent[0], extent[1], -0.1, 1.1] : extent;
}

/** Returns a polyline through `values`, evenly spaced across `box`. */
export function createCurve(box: Box, values: Tensor["data"], low: number, high: number) {
  const toPixels = createScale(box, [0, values.length - 1, low, high]);
  return createPolyline(Array.from(values, (value, index) => toPixels(index, value)));
}

/** Draws the class regions, the regression heatmap or the fitted curve. */
export function drawPrediction(context: Context2D, box: Box, boundary: Tensor, points: Visualization) {
  if (boundary.shape.length === 3)
    return (isClassification(points) ? drawClassRegions : drawHeatmap)(context, box, boundary);
  const { classes } = getPalette();
  const [channelCount, sampleCount] = boundary.shape;
  const [, , low, high] = getPlotExtent(points);
  withClip(context, box, () => {
    for (let channel = 0; channel < channelCount; channel++) {
      const values = boundary.data.subarray(channel * sampleCount, (channel + 1) * sampleCount);
      const color = classes[channelCount === 1 && isClassification(points) ? 1 : channel % 10];
      strokePath(context, createCurve(box, values, low, high), color, box.width > 150 ? 3 : 1.5);
    }
  });
}

/** Draws one unit's 8-bit heatmap or curve. */
export function drawUnit(context: Context2D, box: Box, { arrays: { "": map }, info }: Visualization) {
  if (map.shape.length === 2) return drawHeatmap(context, box, map);
  const limit = getAxisLimit(info.peak);
  const values = Float32Array.from(map.data, (byte) => ((byte - 128) / 127) * info.peak);
  drawGridlines(context, box, -limit, limit);
  strokePath(context, createCurve(box, values, -limit, limit), getPalette().foreground, 3);
}

/** Returns the limit of the symmetric y axis for a unit's curve. */
export const getAxisLimit = (peak: number) => 1.1 * (peak || 1);
