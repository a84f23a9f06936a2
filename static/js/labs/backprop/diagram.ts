import { drawEdges, findEdgeAt, highlightEdge } from "../../features/network-editor/edges.ts";
import type { ColumnLayout } from "../../features/network-editor/layout.ts";
import { positionElement, queryRequired } from "../../lib/dom.ts";
import { createCanvasRenderer, createPolyline, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { BackpropEdge } from "./edges.ts";
import { buildEdges, positionLabels } from "./edges.ts";
import { computeCardLayout } from "./layout.ts";
import { createCardFactory } from "./nodes.ts";
import type { BackpropStore } from "./state.ts";
import type {
  BackpropActions,
  LayerTrace,
  Trace,
  Walkthrough,
  WalkthroughStep,
  WeightIndex,
} from "./types.ts";

/** Draws the network, with every value that the walkthrough has computed so far. */
export function mountBackpropDiagram(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const [viewport, content, overlay] = [".scroll-area", ".diagram-area", ".cards"].map((name) =>
    queryRequired(root, name),
  );
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.6);
  let edges: BackpropEdge[] = [];

  const selectWeight = (weight: { layer: number; row: number; column: number | null } | null) =>
    weight && actions.selectWeight({ layer: weight.layer, row: weight.row, column: weight.column });
  canvas.onclick = (event) => selectWeight(findEdgeAt(edges, event.offsetX, event.offsetY, 10));
  canvas.onpointermove = (event) => {
    canvas.style.cursor = findEdgeAt(edges, event.offsetX, event.offsetY, 10) ? "pointer" : "";
  };

  /** Navigates to a unit's step in the current pass, or in the other pass if that step is already shown. */
  function navigateToUnit(k: number, i: number) {
    const { steps, stepIndex: currentIndex }: Walkthrough = store.get("walkthrough");
    const unitSteps = [...steps.keys()].filter(
      (step) => step !== currentIndex && isUnitInStep(steps[step], k, i),
    );
    actions.navigate({
      step:
        unitSteps.find((step) => steps[step].phase === steps[currentIndex].phase) ??
        unitSteps[0] ??
        currentIndex,
    });
  }

  new ResizeObserver(() =>
    store.set({ viewportSize: [viewport.clientWidth, viewport.clientHeight] }),
  ).observe(viewport);
  store.watch(
    ["trace", "walkthrough", "path", "focus", "viewportSize", "theme"],
    (trace, walkthrough, pathIndex, focus, [width, height]) => {
      const unitCounts = [trace.setup.x.length, ...trace.layers.map(({ a }: LayerTrace) => a.length)];
      const { columns, compact, fontSize, ...size } = computeCardLayout(unitCounts, width, height);
      const highlight =
        focus === "chain"
          ? createPathHighlight(trace, pathIndex)
          : createStepHighlight(walkthrough.steps[walkthrough.stepIndex]);
      const cards = createCardFactory(trace, walkthrough, compact);
      edges = buildEdges(trace, columns, fontSize);

      const createWeightLabel = (weight: WeightIndex, point: { x: number; y: number }) =>
        Object.assign(positionElement(cards.createWeightLabel(weight), point), {
          onclick: () => selectWeight(weight),
        });
      const units = columns.flatMap(({ tiles }, k) =>
        tiles.flatMap((tile, i) => {
          const card = Object.assign(positionElement(cards.createUnitCard(k, i), tile), {
            onclick: () => navigateToUnit(k, i),
          });
          card.classList.toggle("active", highlight.hasUnit(k, i));
          if (compact || k === 0 || k === unitCounts.length) return [card];
          return [
            card,
            createWeightLabel(
              { layer: k, row: i, column: null },
              { x: tile.x + tile.width / 2, y: tile.y + tile.height },
            ),
          ];
        }),
      );
      const labels = positionLabels(edges, edges.filter(highlight.hasEdge), fontSize).map(
        ({ edge, ...point }) =>
          createWeightLabel({ layer: edge.layer, row: edge.row, column: edge.column }, point),
      );

      const focusedIndex = [...overlay.children].findIndex((child) => child.matches(":focus"));
      overlay.replaceChildren(...units, ...labels);
      (overlay.children[focusedIndex] as HTMLElement | undefined)?.focus({ preventScroll: true });
      positionElement(content, {
        width: Math.floor(size.width),
        height: Math.floor(size.height),
      }).style.fontSize = `${fontSize}px`;
      const activeColumn = columns[walkthrough.steps[walkthrough.stepIndex].layer];
      if (focus === "walk") viewport.scrollLeft = activeColumn.x + (activeColumn.width - width) / 2;
      render((context) => drawDiagramEdges(context, edges, columns, highlight));
    },
  );
}

type Highlight = {
  hasUnit(k: number, i: number): boolean;
  hasEdge(edge: BackpropEdge): boolean;
  isPath?: boolean;
};

const isUnitInStep = ({ layer, unit }: WalkthroughStep, k: number, i: number) =>
  k === layer && i === (unit ?? i);

/** Returns the highlight for the units and edges that a step's equations use. */
function createStepHighlight(step: WalkthroughStep): Highlight {
  return {
    hasUnit: (k, i) => isUnitInStep(step, k, i),
    hasEdge: ({ layer, row, column }) =>
      isUnitInStep(step, layer, row) || (step.phase === "backward" && isUnitInStep(step, layer - 1, column)),
  };
}

function createPathHighlight({ setup: { weight }, chain, layers }: Trace, pathIndex: number): Highlight {
  const units = [weight.column, ...chain.paths[pathIndex].units];
  const hasUnit = (k: number, i: number) => k > layers.length || units[k - weight.layer + 1] === i;
  return {
    hasUnit,
    hasEdge: ({ layer, row, column }) => hasUnit(layer, row) && hasUnit(layer - 1, column),
    isPath: true,
  };
}

function drawDiagramEdges(
  context: CanvasRenderingContext2D,
  edges: BackpropEdge[],
  columns: ColumnLayout[],
  highlight: Highlight,
) {
  const { borderStrong: borderColor, foreground } = getPalette();
  const maxMagnitude = Math.max(...edges.map(({ value }) => Math.abs(value)));
  const highlightedEdges = edges.filter(highlight.hasEdge);
  drawEdges(context, edges, maxMagnitude, highlightedEdges.length ? 0.4 : 0.8);
  if (highlight.isPath) for (const edge of highlightedEdges) highlightEdge(context, edge, maxMagnitude);
  else drawEdges(context, highlightedEdges, maxMagnitude, 4);

  const [outputs, loss] = columns.slice(-2);
  outputs.tiles.forEach(({ x, y, width, height }, i) => {
    const endpoints = [
      [x + width, y + height / 2],
      [loss.x, loss.y + loss.height / 2],
    ];
    const isOnPath = highlight.hasUnit(columns.length - 2, i) && highlight.isPath;
    strokePath(context, createPolyline(endpoints), isOnPath ? foreground : borderColor, isOnPath ? 3 : 1);
  });
}
