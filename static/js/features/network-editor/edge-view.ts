import type { Visualization } from "../../api/types.ts";
import { bindTabs } from "../../controls/toggles.ts";
import { positionElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, formatShort, getMinMax } from "../../lib/number-format.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import type { Diagram, Unit } from "./diagram-model.ts";
import { getSourceUnit, getUnitName } from "./diagram-model.ts";
import type { Edge } from "./edges.ts";
import { drawEdges, findEdgeAt, highlightEdge, selectLargestEdges } from "./edges.ts";
import type { NetworkEditorStore } from "./state.ts";

type LayerEdge = Edge & { layer: number };

// More edges than this would hide the largest ones and be slow to draw.
const MAX_EDGES_PER_LAYER = 128;
const MAX_TOTAL_EDGES = 800;
const MAX_EDGES_PER_UNIT = 24;

/**
 * Draws the edges as weights or gradients, with a legend. Hovering shows an edge's value; clicking opens the
 * inspector.
 */
export function mountEdgeView(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas.links", HTMLCanvasElement);
  const readout = queryRequired(root, ".readout");
  const render = createCanvasRenderer(canvas, 0.12);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let drawnEdges: LayerEdge[] = [];
  let hoveredEdge: LayerEdge | null = null;

  function draw() {
    const [diagram, visualizationType] = [store.get("diagram"), store.get("edgeMode")];
    const [highlightedUnit, inspected] = [store.get("highlighted"), store.get("inspected")];
    const visualization = store.get(visualizationType);
    if (!diagram || !visualization) return;
    render((context) => {
      const edges = getLargestEdges(diagram, visualization);
      const highlightedEdges = highlightedUnit ? getUnitEdges(diagram, visualization, highlightedUnit) : [];
      const selected = hoveredEdge ?? inspected;
      const [low, high] = getMinMax(edges.map(({ value }) => value));
      // Initial weights are small, and always normalizing by the maximum would hide their growth.
      const maxMagnitude = Math.max(-low, high, visualizationType === "weights" ? 1 : 0);
      drawnEdges = [...edges, ...highlightedEdges];
      const selectedEdge = drawnEdges.findLast((edge) => isSameEdge(edge, selected));

      drawEdges(context, edges, maxMagnitude, highlightedUnit ? 0.22 : 1);
      drawEdges(context, highlightedEdges, maxMagnitude);
      if (selectedEdge) highlightEdge(context, selectedEdge, maxMagnitude);
      const truncationNote = edges.length < countEdges(diagram) ? [t("largest weights only")] : [];
      const name = visualizationType === "weights" ? t("Weights") : t("Gradients");
      showLegend([
        name,
        ...createColorbar(formatShort(-maxMagnitude), getPalette().strong.signed, formatShort(maxMagnitude)),
        ...truncationNote,
      ]);
      if (hoveredEdge) readout.textContent = describeEdge(store, hoveredEdge);
    });
  }

  function setHoveredEdge(edge: LayerEdge | null) {
    const isUnchanged = edge === hoveredEdge || isSameEdge(edge, hoveredEdge);
    hoveredEdge = edge;
    readout.hidden = !edge;
    canvas.classList.toggle("over-edge", Boolean(edge));
    if (edge) readout.textContent = describeEdge(store, edge);
    if (!isUnchanged) draw();
  }

  canvas.onpointermove = ({ offsetX: x, offsetY: y, pointerType }) => {
    setHoveredEdge(pointerType === "touch" ? null : findEdgeAt(drawnEdges, x, y));
    positionElement(readout, { x: Math.max(90, Math.min(x, canvas.clientWidth - 90)), y });
  };
  canvas.onpointerleave = () => setHoveredEdge(null);
  canvas.onclick = ({ offsetX, offsetY }) => {
    const edge = hoveredEdge ?? findEdgeAt(drawnEdges, offsetX, offsetY, 12);
    if (!edge) return;
    const { layer, row, column } = edge;
    store.set({ inspected: { ...getTargetUnit(store.get("diagram"), edge), layer, row, column } });
    setHoveredEdge(null);
  };

  bindTabs(root, store, "edgeMode");
  store.watch(["edgeMode"], (visualizationType) => {
    if (visualizationType === "gradients") actions.watch({ type: "gradients" });
    else actions.unwatch("gradients");
  });
  store.watch(["diagram"], () => setHoveredEdge(null));
  store.watch(["diagram", "edgeMode", "highlighted", "inspected", "theme"], draw);
  for (const visualizationType of ["weights", "gradients"] as const)
    store.watch([visualizationType], () => store.get("edgeMode") === visualizationType && draw());
}

function getIncomingEdges(
  { columns }: Diagram,
  { arrays }: Visualization,
  layer: number,
  maxCount: number,
  unitFilter?: object,
): LayerEdge[] {
  const [matrix, from, to] = [arrays[`${layer}.W`], columns[layer], columns[layer + 1]];
  if (!matrix || !from || !to) return [];
  return selectLargestEdges(matrix, from, to, maxCount, unitFilter).map((edge) => ({ ...edge, layer }));
}

function getLargestEdges(diagram: Diagram, visualization: Visualization) {
  const targetColumns = diagram.columns.slice(1);
  const maxCount = Math.min(
    MAX_EDGES_PER_LAYER,
    Math.max(16, Math.floor(MAX_TOTAL_EDGES / targetColumns.length)),
  );
  return targetColumns.flatMap((_, layer) => getIncomingEdges(diagram, visualization, layer, maxCount));
}

/** Returns a unit's incoming and outgoing edges. */
function getUnitEdges(diagram: Diagram, visualization: Visualization, { layer, unit }: Unit) {
  const source = diagram.columns[layer + 1]?.inputIndices?.indexOf(unit) ?? unit;
  return [
    ...getIncomingEdges(diagram, visualization, layer, MAX_EDGES_PER_UNIT, { target: unit }),
    ...(source < 0
      ? []
      : getIncomingEdges(diagram, visualization, layer + 1, MAX_EDGES_PER_UNIT, { source })),
  ];
}

/** Counts all edges of the network. */
function countEdges({ columns }: Diagram) {
  const sourceCounts = columns.map(({ inputIndices, count }) => inputIndices?.length ?? count);
  return columns
    .slice(1)
    .reduce((sum, { count, pieces = 1 }, layer) => sum + count * pieces * sourceCounts[layer], 0);
}

function getTargetUnit({ columns }: Diagram, { layer, row }: LayerEdge): Unit {
  return { layer, unit: Math.floor(row / (columns[layer + 1].pieces ?? 1)) };
}

function isSameEdge(first: LayerEdge | null, second: Partial<LayerEdge> | null) {
  return (
    first &&
    second &&
    first.layer === second.layer &&
    first.row === second.row &&
    first.column === second.column
  );
}

function describeEdge(store: NetworkEditorStore, edge: LayerEdge) {
  const diagram = store.get("diagram");
  function formatValue(visualizationType: "weights" | "gradients") {
    const matrix = store.get(visualizationType)?.arrays[`${edge.layer}.W`];
    return { value: formatNumber(matrix?.data[edge.row * matrix.shape[1] + edge.column]) };
  }
  const endpoints = [getSourceUnit(diagram, edge.layer, edge.column), getTargetUnit(diagram, edge)];
  const values = [t("Weight {value}", formatValue("weights"))];
  if (store.get("edgeMode") === "gradients") values.push(t("gradient {value}", formatValue("gradients")));
  return `${values.join(" · ")}\n${endpoints.map((unit) => getUnitName(diagram, unit)).join(" → ")}`;
}
