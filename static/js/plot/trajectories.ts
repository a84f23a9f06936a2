/** Draws optimizer trajectories over a loss surface, as a contour map or in 3-D. */

import type { Box } from "../lib/geometry.ts";
import { clamp } from "../lib/pointer.ts";
import type { Camera } from "../state/shared-state.ts";
import { createScale } from "./axes.ts";
import type { Context2D, DrawFunction } from "./canvas.ts";
import { cacheDrawing, createDiscs, createPolyline, drawLabel, fillPath, strokePath } from "./canvas.ts";
import { getPalette } from "./colors.ts";
import { drawContours } from "./contours.ts";
import type { Grid } from "./grid.ts";
import { createProjection, drawSurface3d, interpolateHeight } from "./surface-3d.ts";

export type Trajectory = {
  /** At least one [x, y], each from 0 to 1, with y pointing up. */
  points: number[][];
  color: string;
  /** The label of the first point. */
  start?: string;
  /** The label of the last point. */
  end?: string;
};

/**
 * Returns a function that creates the draw function for a list of trajectories. The surface is cached, so
 * only the trajectories are redrawn on each frame.
 * @param camera omit it for a contour map
 */
export function createTrajectoryPlot(
  heightMap: Grid,
  camera?: Camera,
): (trajectories: Trajectory[]) => DrawFunction {
  const drawSurface = cacheDrawing((context, box) =>
    camera ? drawSurface3d(context, box, heightMap, camera) : drawContours(context, box, heightMap),
  );
  return (trajectories) => (context, box) => {
    const project = camera ? createProjection(box, camera) : createScale(box, [0, 1, 0, 1]);
    const toPixels = ([x, y]: number[]) => project(x, y, interpolateHeight(heightMap, x, y));
    drawSurface(context, box);
    const projected = trajectories.map((trajectory) => ({
      ...trajectory,
      points: trajectory.points.map(toPixels),
    }));
    for (const { points, color } of projected) strokePath(context, createPolyline(points), color, 2);
    for (const trajectory of projected) drawEndpoints(context, trajectory);
    for (const trajectory of projected) drawEndpointLabels(context, box, trajectory);
  };
}

/** Draws a ring at the first point and a disc at the last. The points are in pixels. */
function drawEndpoints(context: Context2D, { points, color }: Trajectory) {
  const { panelBackground } = getPalette();
  const [first, last] = [points.slice(0, 1), points.slice(-1)];
  fillPath(context, createDiscs(first, 4), panelBackground);
  strokePath(context, createDiscs(first, 4), color, 1.75);
  if (points.length === 1) return;
  fillPath(context, createDiscs(last, 6), panelBackground);
  fillPath(context, createDiscs(last, 4.5), color);
}

/** Draws the labels on the side away from the line, clamped to `box`. The points are in pixels. */
function drawEndpointLabels(context: Context2D, box: Box, { points, start, end }: Trajectory) {
  const [[x0, y0], [x, y]] = [points[0], points[points.length - 1]];
  const clampX = (coordinate: number, margin = 0) =>
    clamp(coordinate, box.x + margin, box.x + box.width - margin);
  const clampY = (coordinate: number) => clamp(coordinate, box.y + 9, box.y + box.height - 9);
  if (start) drawLabel(context, start, clampX(x0, 18), clampY(y0 + (y > y0 ? -14 : 14)), { halo: true });
  if (!end || points.length === 1) return;
  const labelWidth = 9 + 7 * end.length;
  const isRight = x >= x0 ? x + labelWidth < box.x + box.width : x - labelWidth < box.x;
  drawLabel(context, end, clampX(x) + (isRight ? 9 : -9), clampY(y), {
    halo: true,
    align: isRight ? "left" : "right",
  });
}
