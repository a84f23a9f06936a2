/** Selects, draws and hit-tests the edges between two columns. Independent of runs. */

import type { Tensor } from "../../api/types.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { ColumnLayout } from "./layout.ts";

/**
 * Each unit has `pieces` rows of the weight matrix. `inputIndices` maps each matrix column to its tile, if
 * some tiles are unused.
 */
type EdgeColumn = ColumnLayout & { pieces?: number; inputIndices?: number[] };
export type Edge = {
  row: number;
  column: number;
  value: number;
  maxWidth: number;
  x0: number;
  y0: number;
  x1: number;
  y1: number;
};

const MAX_EDGE_WIDTH = 5.5;
const WIDTH_EXPONENT = 0.8; // Below 1, so that one huge weight does not make the others invisible.
const HIT_RADIUS = 5;

/**
 * Returns the `maxCount` entries of an (out, in) matrix with the largest magnitude, as edges in ascending
 * order.
 * `source` restricts them to one matrix column, and `target` to one unit of `to`.
 */
export function selectLargestEdges(
  { shape: [height, width], data }: Tensor,
  from: EdgeColumn,
  to: EdgeColumn,
  maxCount: number,
  { source, target }: { source?: number; target?: number } = {},
): Edge[] {
  const { pieces = 1 } = to;
  const rowCount = Math.min(height, to.tiles.length * pieces);
  const columnCount = Math.min(width, from.inputIndices?.length ?? from.tiles.length);
  const [top, bottom] = target === undefined ? [0, rowCount] : [target * pieces, (target + 1) * pieces];
  const [left, right] = source === undefined ? [0, columnCount] : [source, source + 1];

  // Sorting 65,536 weights per frame is slow, so keep a short candidate list and raise the threshold as it
  // fills.
  let candidates: number[] = [];
  let threshold = -1;
  function pruneCandidates() {
    candidates = candidates.sort((a, b) => Math.abs(data[a]) - Math.abs(data[b])).slice(-maxCount);
    threshold = Math.abs(data[candidates[0]]);
  }
  for (let row = top; row < Math.min(bottom, rowCount); row++) {
    for (let index = row * width + left; index < row * width + Math.min(right, columnCount); index++) {
      if (Math.abs(data[index]) > threshold && candidates.push(index) > 2 * maxCount) pruneCandidates();
    }
  }
  pruneCandidates();

  const maxWidth = Math.min(MAX_EDGE_WIDTH, from.tiles[0].height / 5, to.tiles[0].height / 5);
  return candidates.map((index) => {
    const [row, column] = [Math.floor(index / width), index % width];
    // Edges end at the border of a tile grid, so that they do not cover its activation maps.
    const [x0, y0] = [from.x + from.width, getPortY(from, from.inputIndices?.[column] ?? column, 0.5)];
    const [x1, y1] = [to.x, getPortY(to, Math.floor(row / pieces), ((row % pieces) + 0.5) / pieces)];
    return { row, column, value: data[index], maxWidth, x0, y0, x1, y1 };
  });
}

/**
 * Returns the y coordinate at which an edge meets a unit. The units of one grid row divide its height in
 * order.
 * @param fraction position within the unit's part, from 0 to 1
 */
function getPortY({ tiles, tilesPerRow }: EdgeColumn, unit: number, fraction: number) {
  return tiles[unit].y + (tiles[unit].height * ((unit % tilesPerRow) + fraction)) / tilesPerRow;
}

/**
 * Draws `edges`, blue if positive and orange if negative. Width and opacity increase with the magnitude, up
 * to `maxMagnitude`.
 */
export function drawEdges(context: Context2D, edges: Edge[], maxMagnitude: number, opacity = 1) {
  const { classes, borderStrong: neutralColor } = getPalette();
  context.lineCap = "butt";
  for (const edge of edges) {
    const strength = Math.min(1, Math.abs(edge.value) / maxMagnitude || 0) ** WIDTH_EXPONENT;
    context.globalAlpha = Math.min(1, opacity * (0.22 + 0.7 * Math.sqrt(strength)));
    const color = edge.value === 0 ? neutralColor : classes[Number(edge.value > 0)];
    strokePath(context, createEdgePath(edge), color, Math.max(0.6, strength * edge.maxWidth));
  }
  context.globalAlpha = 1;
}

/** Draws one edge with an outline. */
export function highlightEdge(context: Context2D, edge: Edge, maxMagnitude: number) {
  strokePath(context, createEdgePath(edge), getPalette().foreground, edge.maxWidth + 3.5);
  strokePath(context, createEdgePath(edge), getPalette().panelBackground, edge.maxWidth + 1.5);
  drawEdges(context, [edge], maxMagnitude, 4);
}

function createEdgePath({ x0, y0, x1, y1 }: Edge) {
  const third = (x1 - x0) / 3;
  const path = new Path2D();
  path.moveTo(x0, y0);
  path.bezierCurveTo(x0 + third, y0, x1 - third, y1, x1, y1);
  return path;
}

/** Returns the edge nearest to (x, y) within `maxDistance`, or null. */
export function findEdgeAt<EdgeType extends Edge>(
  edges: EdgeType[],
  x: number,
  y: number,
  maxDistance = HIT_RADIUS,
) {
  let nearest = null;
  for (const edge of edges) {
    const { x0, y0, x1, y1 } = edge;
    const fraction = (x - x0) / (x1 - x0);
    if (fraction < 0 || fraction > 1) continue;
    // With control points at the thirds, the Bézier curve is the smoothstep of x.
    const curveY = y0 + (y1 - y0) * fraction ** 2 * (3 - 2 * fraction);
    const slope = ((y1 - y0) / (x1 - x0)) * 6 * fraction * (1 - fraction);
    const distance = Math.abs(y - curveY) / Math.hypot(1, slope);
    if (distance <= maxDistance) [nearest, maxDistance] = [edge, distance];
  }
  return nearest;
}
