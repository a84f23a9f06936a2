import type { Box } from "../lib/geometry.ts";
import { computeTicks, formatShort } from "../lib/number-format.ts";
import type { Context2D } from "./canvas.ts";
import { createPolyline, drawLabel, strokePath, truncateText } from "./canvas.ts";
import { getPalette } from "./colors.ts";

const MIN_MARGIN = 26;
const MAX_MARGIN = 56;

/** Maps data coordinates to pixels. */
export type PixelScale = (x: number, y: number) => number[];

/** Returns a scale that maps the extent [left, right, bottom, top] onto `box`. */
export function createScale(box: Box, [left, right, bottom, top]: number[]): PixelScale {
  return (x, y) => [
    box.x + ((x - left) / (right - left)) * box.width,
    box.y + ((top - y) / (top - bottom)) * box.height,
  ];
}

/**
 * Draws tick labels below and to the left of `box`, and the axis names in its corners.
 * @param levels the category names of each axis, if it is categorical
 */
export function drawAxes(
  context: Context2D,
  box: Box,
  extent: number[],
  [xName, yName]: string[],
  levels: string[][] = [],
) {
  const toPixels = createScale(box, extent);
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const axisPath = new Path2D();
  const labelWidth = computeAxisMargin(extent[0], extent[1]);
  const xTicks = buildTickLabels(
    extent[0],
    extent[1],
    labelWidth > MIN_MARGIN ? Math.min(7, box.width / labelWidth) : 7,
    levels[0],
  );
  for (const [value, text] of xTicks) {
    const [x] = toPixels(value, 0);
    axisPath.rect(x, bottom, 0, 3);
    drawLabel(
      context,
      levels[0]?.length ? truncateText(text, box.width / xTicks.length) : text,
      x,
      bottom + 11,
      {
        size: 10,
      },
    );
  }
  for (const [value, text] of buildTickLabels(extent[2], extent[3], 7, levels[1])) {
    const [, y] = toPixels(0, value);
    axisPath.rect(box.x - 3, y, 3, 0);
    drawLabel(context, truncateText(text, MAX_MARGIN), box.x - 5, y, { size: 10, align: "right" });
  }
  axisPath.addPath(
    createPolyline([
      [box.x - 0.5, box.y],
      [box.x - 0.5, bottom + 0.5],
      [right, bottom + 0.5],
    ]),
  );
  strokePath(context, axisPath, getPalette().borderStrong);
  const style = { color: getPalette().foreground, size: 12, halo: xName.length > 3 };
  drawLabel(context, truncateText(xName, 0.7 * box.width), right - 5, bottom - 10, {
    align: "right",
    ...style,
  });
  drawLabel(context, truncateText(yName, 0.7 * box.width), box.x + 5, box.y + 10, {
    align: "left",
    ...style,
  });
}

function buildTickLabels(
  low: number,
  high: number,
  count: number,
  levels: string[] = [],
): [number, string][] {
  if (!levels.length) return computeTicks(low, high, count).map((value) => [value, formatShort(value, 6)]);
  return [...levels.entries()].filter(([value]) => value % Math.ceil(levels.length / count) === 0);
}

/** Returns the width that a y axis needs for its tick labels, in pixels. */
export function computeAxisMargin(low: number, high: number, levels?: string[]) {
  const maxLabelLength = Math.max(...buildTickLabels(low, high, 7, levels).map(([, text]) => text.length));
  return maxLabelLength <= 4 && high < 1000 ? MIN_MARGIN : Math.min(MAX_MARGIN, 8 + 6 * maxLabelLength);
}

/**
 * Draws a horizontal gridline across `box`.
 * @param y in pixels
 */
export function drawGridline(context: Context2D, box: Box, y: number) {
  const endpoints = [box.x, box.x + box.width].map((x) => [x, Math.round(y) + 0.5]);
  strokePath(context, createPolyline(endpoints), getPalette().border);
}

/** Draws a gridline at each tick of the y axis. */
export function drawGridlines(context: Context2D, box: Box, low: number, high: number) {
  const toPixels = createScale(box, [0, 1, low, high]);
  for (const value of computeTicks(low, high, 7)) drawGridline(context, box, toPixels(0, value)[1]);
}
