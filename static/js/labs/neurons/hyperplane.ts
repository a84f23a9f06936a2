/** Intersects the line or plane w·x + b = 0 with a plot. */

import type { PixelScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { getClassTint } from "./plot-helpers.ts";

export type Plane = { weights: number[]; bias: number };

const computePreActivation = ({ weights, bias }: Plane, point: number[]) =>
  point.reduce((sum, x, index) => sum + x * weights[index], bias);

/** Returns the intersection of an edge with `plane`, as a list of zero or one points. */
export function intersectEdge(plane: Plane, from: number[], to: number[]) {
  const [start, end] = [computePreActivation(plane, from), computePreActivation(plane, to)];
  return start >= 0 === end >= 0
    ? []
    : [from.map((x, index) => x + ((to[index] - x) * start) / (start - end))];
}

/** Returns pixel paths for the whole extent, the region where w·x + b ≥ 0, and the decision boundary. */
export function computeHalfPlanes(toPixels: PixelScale, [left, right, bottom, top]: number[], plane: Plane) {
  const corners = [left, right, right, left].map((x, index) => [x, index < 2 ? bottom : top]);
  const intersections = corners.map((corner, index) =>
    intersectEdge(plane, corner, corners[(index + 1) % 4]),
  );
  const positiveRegion = corners.flatMap((corner, index) => [
    ...(computePreActivation(plane, corner) >= 0 ? [corner] : []),
    ...intersections[index],
  ]);
  const toPath = (points: number[][]) => createPolyline(points.map(([x, y]) => toPixels(x, y)));
  return {
    fullRegion: toPath(corners),
    positiveRegion: toPath(positiveRegion),
    boundary: toPath(intersections.flat()),
  };
}

export function drawHalfPlanes(context: Context2D, toPixels: PixelScale, extent: number[], plane: Plane) {
  const { fullRegion, positiveRegion, boundary } = computeHalfPlanes(toPixels, extent, plane);
  fillPath(context, fullRegion, getClassTint(0));
  fillPath(context, positiveRegion, getClassTint(1));
  strokePath(context, boundary, getPalette().foreground, 2);
}
