/** The members' trajectories, in normalized plot coordinates: 0 to 1 from the bottom left. */

import type { PixelScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createDiscs, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { Comparison, Member } from "./comparison-model.ts";

type Trajectory = { member: Member; isSelected: boolean; past: number[][]; future: number[][] };

/**
 * Points closer together than this are visually identical and are dropped, so a converged member costs
 * nothing to draw.
 */
const MIN_POINT_DISTANCE = 1 / 250;
/** Segments longer than this are subdivided, so that they follow the surface in 3-D. */
const MAX_SEGMENT_LENGTH = 1 / 30;
const MAX_EXTRA_SEGMENTS = 600;
const MARKER_RADIUS = 7.5;

export function createNormalizer([left, right, bottom, top]: number[]): (point: number[]) => number[] {
  return ([x, y]) => [(x - left) / (right - left), (y - bottom) / (top - bottom)];
}

export const isOutOfView = (fractions: number[]) =>
  fractions.some((fraction) => fraction < 0 || fraction > 1);

/**
 * Builds the trajectory of each member on the displayed surface. The selected member comes last, so that it
 * is drawn on top.
 */
export function buildTrajectories(
  { members, selected, run, fullHistory: { columns, rows } }: Comparison,
  toFractions: (point: number[]) => number[],
): Trajectory[] {
  const [past, future] = [rows.filter(([step]) => step < run.step), rows.filter(([step]) => step > run.step)];
  return [...members.filter((member) => member.isOnSurface && member !== selected), selected].map(
    (member) => {
      const [x, y] = ["x", "y"].map((axis) => columns.indexOf(`${member.index}.${axis}`));
      const getPoint = (row: number[]) => toFractions([row[x], row[y]]);
      const currentPoint = toFractions([member.metrics.x, member.metrics.y]);
      return {
        member,
        isSelected: member === selected,
        past: [...decimatePoints(past.map(getPoint)), currentPoint],
        future: decimatePoints([currentPoint, ...future.map(getPoint)]),
      };
    },
  );
}

function decimatePoints(points: number[][]) {
  let [lastX, lastY] = [Infinity, Infinity];
  return points.filter(([x, y]) => {
    if (Math.abs(x - lastX) + Math.abs(y - lastY) < MIN_POINT_DISTANCE) return false;
    [lastX, lastY] = [x, y];
    return true;
  });
}

/** Scales a point toward the center until its Chebyshev distance from it is at most `maxDistance`. */
function clampTowardCenter([x, y]: number[], maxDistance: number) {
  const scale = Math.min(1, maxDistance / Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)));
  return [0.5 + (x - 0.5) * scale, 0.5 + (y - 0.5) * scale];
}

/** @param is3d whether the path follows the surface and is clipped at its border */
function createTrajectoryPath(toPixels: PixelScale, points: number[][], is3d: boolean) {
  const path = new Path2D();
  let [previousPoint, startsSubpath, segmentBudget] = [points[0], true, MAX_EXTRA_SEGMENTS];
  for (const rawPoint of points) {
    const point = clampTowardCenter(rawPoint, 3);
    const [dx, dy] = [point[0] - previousPoint[0], point[1] - previousPoint[1]];
    // Skip segments with both ends out of view: an oscillating member would cover the other trajectories.
    const isSegmentOutside = isOutOfView(previousPoint) && isOutOfView(point);
    const segmentCount =
      is3d && segmentBudget > 0 ? Math.ceil(Math.min(1, Math.hypot(dx, dy)) / MAX_SEGMENT_LENGTH) || 1 : 1;
    segmentBudget -= segmentCount - 1;
    for (let remaining = segmentCount - 1; remaining >= 0; remaining--) {
      const position = [
        point[0] - (dx * remaining) / segmentCount,
        point[1] - (dy * remaining) / segmentCount,
      ];
      const [x, y] = toPixels(position[0], position[1]);
      const isHidden = isSegmentOutside || (is3d && isOutOfView(position));
      if (startsSubpath || isHidden) path.moveTo(x, y);
      else path.lineTo(x, y);
      startsSubpath = is3d && isHidden;
    }
    previousPoint = point;
  }
  return path;
}

/** @param is3d whether to draw on the 3-D surface rather than the contour plot */
export function drawTrajectories(
  context: Context2D,
  toPixels: PixelScale,
  trajectories: Trajectory[],
  is3d: boolean = false,
) {
  const { classes, panelBackground } = getPalette();
  // Round joins and caps would dominate the drawing time.
  Object.assign(context, { lineJoin: "bevel", lineCap: "butt" });
  // Before the run starts, only the preview is visible, so draw it opaque.
  const [alpha, width] = trajectories.every(({ past }) => past.length === 1) ? ["ff", 1.5] : ["50", 1];
  for (const { member, future } of trajectories)
    strokePath(
      context,
      createTrajectoryPath(toPixels, future, is3d),
      classes[member.colorIndex] + alpha,
      width,
    );
  for (const { member, isSelected, past } of trajectories) {
    const line = createTrajectoryPath(toPixels, past, is3d);
    if (isSelected) strokePath(context, line, `${panelBackground}c0`, 4.5);
    strokePath(context, line, classes[member.colorIndex], isSelected ? 2.5 : 1.75);
  }
  for (const { member, past } of trajectories) {
    // A member that is out of view is drawn at the border, where it left.
    const exitIndex = past.findLastIndex((point) => !isOutOfView(point)) + 1;
    const [x, y] = clampTowardCenter(past[Math.min(exitIndex, past.length - 1)], is3d ? 0.5 : 0.475);
    if (is3d || past.length > 1) drawMarker(context, toPixels(x, y), member, is3d ? 4 : MARKER_RADIUS);
  }
}

function drawMarker(
  context: Context2D,
  [x, y]: number[],
  { colorIndex, letter, state }: Member,
  radius: number,
) {
  const { classes, panelBackground } = getPalette();
  const [background, foreground] =
    state === "diverged" ? [panelBackground, classes[colorIndex]] : [classes[colorIndex], panelBackground];
  fillPath(context, createDiscs([[x, y]], radius + 1.25), foreground);
  fillPath(context, createDiscs([[x, y]], radius), background);
  if (radius === MARKER_RADIUS)
    drawLabel(context, state === "diverged" ? "✕" : letter, x, y + 0.5, { color: foreground });
}

export function drawMinima(context: Context2D, toPixels: PixelScale, minima: number[][]) {
  for (const [x, y] of minima.map(([x, y]) => toPixels(x, y)))
    drawLabel(context, "★", x, y, { halo: true, size: 15 });
}
