import { getMemberVisualizations } from "../../api/frame-decoder.ts";
import { formatMetric, getMetric } from "../../api/lab-catalog.ts";
import type { Visualization, VisualizationRequest } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { cacheDrawing, createCanvasRenderer, fitSquare } from "../../plot/canvas.ts";
import { drawPredictions } from "../../plot/image-grid.ts";
import { drawPrediction } from "../../plot/model-output.ts";
import { drawPoints } from "../../plot/points.ts";
import type { Thumbnail } from "../../plot/thumbnail.ts";
import { selectDrawing } from "../../plot/thumbnail.ts";
import { listLoadedLabModules } from "../lab-modules.ts";
import type { Grouping, SweepAxis } from "./grouping.ts";
import type { ComparisonRun } from "./metrics.ts";
import type { ComparisonStore } from "./state.ts";

/** Fraction of main-thread time that all cells together may use. */
const CPU_SHARE = 0.4;
/**
 * Minimum cell width in pixels for drawing the test points. In a narrower cell, they would hide the decision
 * boundary.
 */
const MIN_WIDTH_FOR_TEST_POINTS = 200;
/** Each cell shows the first available metric of this list, unless the curves plot a lab-specific metric. */
const SCORE_METRICS = ["validation", "test", "train"].flatMap((split) => [
  `${split}_accuracy`,
  `${split}_loss`,
]);

/** Shows each run's predictions over its data, with its score, in a row or a grid. */
export function mountMemberGrid(
  root: HTMLElement,
  store: ComparisonStore,
  onSelect: (index: number) => void,
) {
  const container = queryRequired(root, ".cells");
  let memberCells: ReturnType<typeof createCell>[] = [];
  let memberDatasets: { points?: Visualization; drawDataset: DrawFunction }[] = [];

  function createCell({ members, grid, view }: Grouping, index: number) {
    const { name, title, colorIndex } = members[index];
    const canvas = createElement("canvas", {
      role: "img",
      "aria-label": t("This run's predictions, behind its data."),
    });
    const score = createElement("span", { class: "score" });
    const onHover = () => store.set({ hoveredIndex: index });
    const element = createElement(
      "button",
      {
        ...{ type: "button", class: "cell", onpointerenter: onHover, onfocus: onHover },
        "data-tip": `${title}\n${t("Click to make this your own run, at this epoch.")}`,
        onclick: () => onSelect(index),
      },
      grid
        ? createElement("span", { class: "visually-hidden" }, title)
        : createElement(
            "span",
            { class: "caption" },
            createSwatch(colorIndex),
            view === "race" ? name : title,
          ),
      createElement("span", { class: "figure" }, canvas),
      score,
    );
    if (grid)
      element.style.gridArea = `${grid[1].valueIndices[index] + 3} / ${grid[0].valueIndices[index] + 3}`;
    return { element, score, show: createCanvasRenderer(canvas, CPU_SHARE / members.length) };
  }

  store.watch(["grouping"], (grouping: Grouping) => {
    const { grid, runs } = grouping;
    memberCells = runs.map((_, index) => createCell(grouping, index));
    container.replaceChildren(
      ...(grid ? createGridHeadings(grid, grouping) : []),
      ...memberCells.map(({ element }) => element),
    );
    const columnCount = grid ? grid[0].names.length : getColumnCount(grouping);
    container.classList.toggle("grid", Boolean(grid));
    container.style.setProperty("--columns", String(columnCount));
    container.style.setProperty("--rows", String(Math.ceil(runs.length / columnCount)));
  });

  store.watch(["backdrops", "theme"], (datasets: Visualization) => {
    memberDatasets = datasets.info.map((_: unknown, index: number) => {
      const { points } = getMemberVisualizations(datasets, index);
      return {
        points,
        drawDataset: cacheDrawing(
          (context, box) =>
            points &&
            drawPoints(context, box, points, { train: true, test: box.width > MIN_WIDTH_FOR_TEST_POINTS }),
        ),
      };
    });
  });

  store.watch(["members", "backdrops", "grouping", "theme"], (members: Visualization) => {
    for (const [index, { show }] of memberCells.entries()) {
      const [boundary, { points, drawDataset }] = [
        members.arrays[`${index}.boundary`],
        memberDatasets[index],
      ];
      if (!boundary || !points) continue;
      show((context, box) => {
        const isCurve = points.info.dimensions === 1; // Draw a curve last, or the points would hide it.
        if (isCurve) drawDataset(context, fitSquare(box));
        drawPrediction(context, fitSquare(box), boundary, points);
        if (!isCurve) drawDataset(context, fitSquare(box));
      });
    }
  });

  store.watch(["members", "grouping", "theme"], (members: Visualization) => {
    const thumbnails = listCellThumbnails();
    for (const [index, { show }] of memberCells.entries()) {
      const drawDataset = selectDrawing(thumbnails, getMemberVisualizations(members, index));
      if (drawDataset) show(drawDataset);
    }
  });

  store.watch(["run", "metric", "grouping"], ({ members = [] }: ComparisonRun, plottedMetric) => {
    const candidateMetrics = SCORE_METRICS.includes(plottedMetric) ? SCORE_METRICS : [plottedMetric];
    const metric =
      candidateMetrics.find((name) => members.some(({ metrics }) => metrics[name] != null)) ?? "train_loss";
    setText(queryRequired(root, ".metric"), t("Under each: {metric}", { metric: getMetric(metric).label }));
    for (const [index, { state, metrics }] of members.entries()) {
      const { element, score } = memberCells[index];
      setText(score, state === "diverged" ? t("diverged") : formatMetric(metric, metrics[metric]));
      element.ariaDescription = score.textContent;
      element.classList.toggle("diverged", state === "diverged");
    }
  });
}

/** Lists the thumbnails that a cell can draw instead of a decision boundary, in priority order. */
function listCellThumbnails(): Thumbnail[] {
  return [
    ...listLoadedLabModules().flatMap((labModule) => labModule.comparisonThumbnail ?? []),
    {
      visualizationTypes: ["guesses"],
      createDrawing: (predictions) => (context, box) => drawPredictions(context, fitSquare(box), predictions),
    },
  ];
}

/** Requests, for each run, every visualization that a cell can draw. The server skips those that do not apply. */
export function createMembersRequest(): VisualizationRequest {
  const types = new Set([
    "boundary",
    ...listCellThumbnails().flatMap(({ visualizationTypes }) => visualizationTypes),
  ]);
  return { type: "members", of: [...types].map((type) => ({ type })) };
}

/** Creates a dot in the color of a run's curve. */
export function createSwatch(colorIndex: number) {
  const dot = createElement("i", { class: "swatch" });
  dot.style.setProperty("--series-color", `var(--class-${colorIndex % 10})`);
  return dot;
}

function createGridHeadings([columnAxis, rowAxis]: SweepAxis[], { members }: Grouping) {
  function createHeading(className: string, area: string, ...content: (Node | string | false)[]) {
    const element = createElement("span", { class: className }, ...content);
    element.style.gridArea = area;
    return element;
  }
  /** A heading has a swatch only if all its runs have the same color. */
  function createHeadingSwatch({ valueIndices }: SweepAxis, valueIndex: number) {
    const [colorIndex, ...others] = new Set(
      members.filter((_, index) => valueIndices[index] === valueIndex).map(({ colorIndex }) => colorIndex),
    );
    return !others.length && createSwatch(colorIndex);
  }
  return [
    createHeading("axis", "1 / 3 / 2 / -1", columnAxis.label),
    createHeading("axis vertical", "3 / 1 / -1 / 2", rowAxis.label),
    ...columnAxis.names.map((name, index) =>
      createHeading("caption", `2 / ${index + 3}`, createHeadingSwatch(columnAxis, index), name),
    ),
    ...rowAxis.names.map((name, index) =>
      createHeading("caption row-label", `${index + 3} / 2`, createHeadingSwatch(rowAxis, index), name),
    ),
  ];
}

/** Chooses a column count that gives roughly square cells in a wide panel. */
function getColumnCount({ view, runs: { length } }: Grouping) {
  if (view === "race" && length <= 8) return length;
  return Math.ceil(length / Math.max(1, Math.floor(Math.sqrt(length / 1.2))));
}
