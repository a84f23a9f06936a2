/** Drawing helpers of the neurons lab. Blue means 1 or positive, and orange means 0 or negative. */

import type { Box } from "../../lib/geometry.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createDiscs, drawLabel, fillPath, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette, interpolateColor } from "../../plot/colors.ts";

/** Returns `bounds` without the margins for the tick labels. */
export const getPlotBox = (bounds: Box) => insetBox(bounds, { left: 30, bottom: 20, top: 6, right: 8 });

/** Returns a pale version of a class's color, for backgrounds. */
export const getClassTint = (y: number) =>
  interpolateColor(getPalette().panelBackground, getPalette().classes[y], 0.17);

export const getWeightColor = (weight: number) =>
  weight ? getPalette().classes[Number(weight > 0)] : getPalette().borderStrong;

/** Draws a disc with a sign or digit, so that the class is not indicated by color alone. */
export function drawPoint(
  context: Context2D,
  center: number[],
  radius: number,
  y: number,
  text = y ? "+" : "−",
) {
  const { classes, panelBackground } = getPalette();
  fillPath(context, createDiscs([center], radius * 1.15), panelBackground);
  fillPath(context, createDiscs([center], radius), classes[y]);
  if (radius >= 5)
    drawLabel(context, text, center[0], center[1] + 0.5, { color: panelBackground, size: 6 + 0.65 * radius });
}

/** Draws a unit, filled if it fires. */
export function drawUnit(
  context: Context2D,
  center: number[],
  radius: number,
  isActive: number,
  text: string,
) {
  const { classes, panelBackground, borderStrong, foreground } = getPalette();
  const disc = createDiscs([center], radius);
  fillPath(context, disc, isActive ? classes[1] : panelBackground);
  strokePath(context, disc, isActive ? classes[1] : borderStrong, 1.5);
  const size = Math.min(16, 3 + 0.75 * radius);
  drawLabel(context, text, center[0], center[1] + 0.5, {
    color: isActive ? panelBackground : foreground,
    size,
  });
}

/** Returns an S-curve with horizontal tangents between two units. */
export function createEdgePath([fromX, fromY]: number[], [x, y]: number[]) {
  const middleX = (fromX + x) / 2;
  return new Path2D(`M${fromX} ${fromY}C${middleX} ${fromY} ${middleX} ${y} ${x} ${y}`);
}

/** Returns `count` evenly spaced points, centered vertically in `box` and at most `maxGap` apart. */
export function computeColumnCenters(box: Box, x: number, count: number, maxGap: number = Infinity) {
  const gap = Math.min(maxGap, box.height / count);
  return Array.from({ length: count }, (_, index) => [
    x,
    box.y + box.height / 2 + (index - (count - 1) / 2) * gap,
  ]);
}
