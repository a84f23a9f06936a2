/** The diagram's edges and their label positions. */

import type { Edge } from "../../features/network-editor/edges.ts";
import { selectLargestEdges } from "../../features/network-editor/edges.ts";
import type { ColumnLayout } from "../../features/network-editor/layout.ts";
import type { Trace } from "./types.ts";

export type BackpropEdge = Edge & { layer: number; label?: { x: number; y: number } };

const LABEL_SIZE = { width: 4.1, height: 2.2 }; // In ems.
const MAX_FIXED_LABEL_COUNT = 3;

/**
 * Returns the diagram's edges. If a unit has at most MAX_FIXED_LABEL_COUNT inputs, each edge ends in a fixed
 * label beside the unit's card.
 * @param fontSize in pixels
 */
export function buildEdges({ layers }: Trace, columns: ColumnLayout[], fontSize: number): BackpropEdge[] {
  const [width, height] = [LABEL_SIZE.width * fontSize, LABEL_SIZE.height * fontSize];
  return layers.flatMap(({ W, x }, k) => {
    const matrix = { shape: [W.length, x.length], data: Float64Array.from(W.flat()) };
    const isTallCard = columns[k + 1].tiles[0].height > 2 * height;
    return selectLargestEdges(matrix, columns[k], columns[k + 1], matrix.data.length).map((baseEdge) => {
      const edge = { ...baseEdge, layer: k + 1 };
      if (!isTallCard || x.length > MAX_FIXED_LABEL_COUNT) return edge;
      // If there is too little space between the cards, as with one unit per layer, the label goes above
      // them.
      if (baseEdge.x1 - baseEdge.x0 < 1.2 * width)
        return { ...edge, label: { x: getMidpoint(baseEdge).x, y: baseEdge.y1 - 2 * height } };
      const y = baseEdge.y1 + (baseEdge.column - (x.length - 1) / 2) * height;
      return { ...edge, x1: baseEdge.x1 - width, y1: y, label: { x: baseEdge.x1 - width / 2, y } };
    });
  });
}

/** Returns the positions of all fixed labels, and of the highlighted edges' labels that do not overlap. */
export function positionLabels(edges: BackpropEdge[], highlightedEdges: BackpropEdge[], fontSize: number) {
  const fixedLabels = edges.flatMap((edge) => (edge.label ? [{ edge, ...edge.label }] : []));
  const candidates = highlightedEdges
    .filter((edge) => !edge.label)
    .map((edge) => ({ edge, ...getMidpoint(edge) }));
  const hasOverlap = (candidate: (typeof candidates)[0]) =>
    candidates.some(
      (other) =>
        other !== candidate &&
        other.x === candidate.x &&
        Math.abs(other.y - candidate.y) < LABEL_SIZE.height * fontSize,
    );
  return [...fixedLabels, ...candidates.filter((candidate) => !hasOverlap(candidate))];
}

const getMidpoint = ({ x0, y0, x1, y1 }: Edge) => ({ x: (x0 + x1) / 2, y: (y0 + y1) / 2 });
