/** Draws a truth table as the vertices of a line, a square, a cube, or two cubes for four inputs. */

import type { Box } from "../../lib/geometry.ts";
import { createScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createCanvasRenderer,
  createDiscs,
  createPolyline,
  drawLabel,
  fillPath,
  fitSquare,
  insetBox,
  strokePath,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { bindOrbitControls } from "../../plot/surface-3d.ts";
import type { Camera } from "../../state/shared-state.ts";
import type { Plane } from "./hyperplane.ts";
import { drawHalfPlanes, intersectEdge } from "./hyperplane.ts";
import { formatInputName } from "./notation.ts";
import { drawPoint } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";

type Hypercube = {
  /** Input vector of each vertex. */
  rows: number[][];
  table: number[];
  /** Index of the highlighted vertex. */
  row: number;
  plane: Plane | null;
  conflict?: { on: number[]; off: number[] } | null;
};

export function createHypercubeRenderer(
  canvas: HTMLCanvasElement,
  store: NeuronsStore,
): (hypercube: Hypercube) => void {
  const render = createCanvasRenderer(canvas, 0.5);
  bindOrbitControls(canvas, (camera) => store.set({ camera }));
  return (hypercube) => {
    const is3d = hypercube.rows[0].length > 2;
    canvas.classList.toggle("rotatable", is3d);
    canvas.tabIndex = is3d ? 0 : -1;
    render((context, box) => {
      const positions = is3d
        ? drawCubes(context, box, hypercube, store.get("camera"))
        : drawLineOrSquare(context, box, hypercube);
      drawVertices(
        context,
        positions,
        hypercube,
        Math.min(box.width, box.height) > 300 && positions.length < 16 ? 13 : 10,
      );
    });
  };
}

/** @returns the pixel position of each row */
function drawLineOrSquare(context: Context2D, bounds: Box, { rows, plane }: Hypercube): number[][] {
  const { borderStrong, neutral } = getPalette();
  const isLine = rows[0].length === 1;
  const box = fitSquare(bounds);
  const toPixels = createScale(box, [-0.7, 1.7, -0.7, 1.7]);
  if (plane)
    drawHalfPlanes(context, toPixels, [-0.7, 1.7, -0.7, 1.7], { ...plane, weights: [...plane.weights, 0] });
  else fillPath(context, new Path2D(`M${box.x} ${box.y}h${box.width}v${box.height}h${-box.width}`), neutral);
  const positions = rows.map(([x, y = 0.5]) => toPixels(x, y));
  for (const [from, to] of listEdges(rows))
    strokePath(context, createPolyline([positions[from], positions[to]]), borderStrong);
  for (const [axis, [x, y]] of [toPixels(0.5, isLine ? 0.4 : -0.1), toPixels(-0.12, 0.5)].entries())
    if (axis < rows[0].length) drawLabel(context, formatInputName(axis), x, y, { size: 13, halo: true });
  return positions;
}

/**
 * Draws one cube for three inputs, or one cube per value of x₁ for four inputs. Returns the pixel position of
 * each row.
 */
function drawCubes(context: Context2D, box: Box, { rows, plane }: Hypercube, camera: Camera) {
  if (rows.length === 8) return drawCube(context, box, rows, plane, camera, 0);
  const cube = rows.slice(0, 8).map((row) => row.slice(1));
  return [0, 1].flatMap((x1) => {
    const [axisKey, sizeKey] =
      box.width > box.height ? (["x", "width"] as const) : (["y", "height"] as const);
    const halfBox = {
      ...box,
      [axisKey]: box[axisKey] + (x1 * box[sizeKey]) / 2,
      [sizeKey]: box[sizeKey] / 2,
    };
    const slice = plane && { weights: plane.weights.slice(1), bias: plane.bias + x1 * plane.weights[0] };
    const top = halfBox.y + Math.max(8, (halfBox.height - halfBox.width) / 2 - 12);
    drawLabel(context, `x₁ = ${x1}`, halfBox.x + halfBox.width / 2, top, { size: 13, halo: true });
    return drawCube(context, insetBox(halfBox, { top: 12 }), cube, slice, camera, 1);
  });
}

/** @param firstInput index of the input on the cube's first axis */
function drawCube(
  context: Context2D,
  box: Box,
  rows: number[][],
  plane: Plane | null,
  camera: Camera,
  firstInput: number,
) {
  // From the default camera angle, the plane of a symmetric function would be seen edge-on.
  const [azimuth, elevation] = [camera.azimuth + 0.17, 0.6 * camera.elevation];
  const { borderStrong, foreground, classes } = getPalette();
  const sideLength = (Math.min(box.width, box.height - 30) - 24) / 1.62;
  function toPixels(point: number[]) {
    const [x, y, z] = point.map((value) => (value - 0.5) * sideLength);
    const depth = x * Math.sin(azimuth) + y * Math.cos(azimuth);
    const screenUp = depth * Math.sin(elevation) + z * Math.cos(elevation);
    return [
      box.x + box.width / 2 + x * Math.cos(azimuth) - y * Math.sin(azimuth),
      box.y + box.height / 2 - screenUp,
    ];
  }
  const positions = rows.map(toPixels);
  const edges = listEdges(rows);
  for (const [from, to] of edges)
    strokePath(context, createPolyline([positions[from], positions[to]]), borderStrong, from ? 1 : 2);
  const intersections = plane
    ? edges.flatMap(([from, to]) => intersectEdge(plane, rows[from], rows[to])).map(toPixels)
    : [];
  if (intersections.length) {
    const face = createPolyline(sortByAngle(intersections));
    face.closePath();
    fillPath(context, face, `${classes[2]}40`);
    strokePath(context, face, classes[2], 2);
    fillPath(context, createDiscs(intersections, 3), classes[2]);
  }
  for (const axis of [0, 1, 2]) {
    const [x, y] = toPixels([0, 0, 0].with(axis, 0.3));
    drawLabel(context, formatInputName(firstInput + axis), x, y, { size: 12, halo: true, color: foreground });
  }
  return positions;
}

/** Returns the index pairs of rows that differ in one input. */
function listEdges(rows: number[][]) {
  return rows.flatMap((row, from) =>
    row.flatMap((x, axis) => (x ? [] : [[from, from + 2 ** (row.length - 1 - axis)]])),
  );
}

/** Sorts the vertices of a convex polygon by angle around the centroid. */
function sortByAngle(points: number[][]) {
  const centroid = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  const getAngle = ([x, y]: number[]) => Math.atan2(y - centroid[1], x - centroid[0]);
  return points.toSorted((a, b) => getAngle(a) - getAngle(b));
}

function drawVertices(
  context: Context2D,
  positions: number[][],
  { rows, table, row, conflict }: Hypercube,
  radius: number,
) {
  const { classes, foreground } = getPalette();
  if (conflict) {
    const [off, on] = [conflict.off, conflict.on].map((pair) => pair.map((index) => positions[index]));
    strokePath(context, createPolyline(off), classes[0], 3.5);
    strokePath(context, createPolyline(on), classes[1], 3.5);
    fillPath(context, createDiscs([[0, 1].map((axis) => (on[0][axis] + on[1][axis]) / 2)], 5), foreground);
  }
  for (const [index, [x, y]] of positions.entries()) {
    drawPoint(context, [x, y], radius, table[index], String(table[index]));
    if (positions.length < 16 || index === row)
      drawLabel(context, rows[index].join(""), x, y + radius + 13, { halo: true });
  }
  strokePath(context, createDiscs([positions[row]], radius + 4), foreground, 2);
}
