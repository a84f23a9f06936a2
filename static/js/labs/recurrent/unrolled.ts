import { toRows } from "../../api/frame-decoder.ts";
import type { Tensor, Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { drawGridline } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createBitmap,
  createCanvasRenderer,
  createPolyline,
  drawLabel,
  fillPath,
  strokePath,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import { createColorScale } from "./colors.ts";
import type { RecurrentStore } from "./state.ts";
import type { TimeAxis } from "./time-axis.ts";
import { bindPointerSelection, createTimeAxis, drawTimeAxis } from "./time-axis.ts";
import { drawUnrolledCells } from "./unrolled-diagram.ts";

/** One heatmap for each array that the layer has, with a row per unit. */
const HEATMAP_LABELS: Record<string, string> = {
  f: t("Forget gate"),
  i: t("Input gate"),
  o: t("Output gate"),
  c: t("Cell state c"),
  h: t("Hidden state h"),
};
const [CELL_ROW_HEIGHT, INPUT_ROW_HEIGHT, GAP] = [58, 14, 4];

/** Shows the forward pass of one sequence, from left to right. */
export function mountUnrolledNetwork(root: HTMLElement, store: RecurrentStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let exampleIndex = 0;

  bindEmptyState(root, store, "steps");
  queryRequired(root, "[name=next-sequence]").onclick = () =>
    actions.watch({ type: "steps", example: ++exampleIndex });
  bindPointerSelection(canvas, (box, x, y) => {
    const { timeAxis, heatmaps } = computeLayout(box, store.get("steps"));
    const heatmap = heatmaps.find((candidate) => y >= candidate.y && y < candidate.y + candidate.height);
    store.set({ step: timeAxis.toStep(x) });
    if (heatmap)
      store.set({ unit: 1 + Math.floor(((y - heatmap.y) / heatmap.height) * heatmap.array.shape[0]) });
  });

  store.watch(["steps", "step", "unit", "theme"], (steps: Visualization, step, unit) => {
    const { foreground, classes } = getPalette();
    const { answers: predictions, h, f } = steps.arrays;
    const trueLabel = steps.info.label;
    const [probabilityText, flippedProbabilityText] = toRows(predictions).map((row) =>
      formatPercent(row.at(-1), 0),
    );
    const trueLabelText = trueLabel ? "+1" : "−1";
    setText(queryRequired(root, "header .note"), t("The true class is {name}.", { name: trueLabelText }));
    canvas.ariaLabel = t(
      "The network at each time step. Its final probability of +1 is {own}, and {twin} with the first bit flipped.",
      { own: probabilityText, twin: flippedProbabilityText },
    );
    showLegend([
      ...createColorbar("−1", createColorScale("h").colormap, "+1"),
      ...(f ? createColorbar(t("closed"), createColorScale("f").colormap, t("open")) : []),
      { name: t("this sequence"), shape: "line", fill: classes[trueLabel] },
      { name: t("first bit flipped"), shape: "dashes", fill: classes[1 - trueLabel] },
    ]);
    render((context, box) => {
      const { timeAxis, cellRow, input: inputRow, heatmaps, predictionRow } = computeLayout(box, steps);
      drawUnrolledCells(context, cellRow, timeAxis, steps);
      drawInputs(context, inputRow, timeAxis, steps.arrays.x);
      for (const heatmap of heatmaps) {
        drawStateHeatmap(context, heatmap, heatmap.name, heatmap.array);
        const y = heatmap.y + ((Math.min(unit, h.shape[0]) - 0.5) / h.shape[0]) * heatmap.height;
        const x = heatmap.x + heatmap.width + 2;
        fillPath(
          context,
          createPolyline([
            [x, y],
            [x + 5, y - 3],
            [x + 5, y + 3],
          ]),
          foreground,
        );
      }
      drawLabel(
        context,
        t("{count} units", { count: h.shape[0] }),
        cellRow.x + cellRow.width + 10,
        heatmaps[0].y + heatmaps[0].height / 2,
        { align: "left", size: 10 },
      );
      drawPredictions(context, predictionRow, timeAxis, predictions, trueLabel);
      drawTimeAxis(context, timeAxis, step, inputRow.y);
    });
  });
}

function computeLayout(box: Box, { arrays }: Visualization) {
  const timeAxis = createTimeAxis(box, arrays.x.data.length);
  const names = Object.keys(HEATMAP_LABELS).filter((name) => arrays[name]);
  const availableHeight = timeAxis.plot.height - CELL_ROW_HEIGHT - INPUT_ROW_HEIGHT - 2 * GAP;
  const predictionHeight = Math.round(availableHeight * (names.length > 1 ? 0.24 : 0.4));
  let y = timeAxis.plot.y;
  function allocateRow(height: number, gap = GAP) {
    y += height + gap;
    return { ...timeAxis.plot, y: y - height - gap, height };
  }
  const [cellRow, inputRow] = [allocateRow(CELL_ROW_HEIGHT, 0), allocateRow(INPUT_ROW_HEIGHT)];
  const height = Math.floor((availableHeight - predictionHeight) / names.length) - GAP;
  const heatmaps = names.map((name) => ({ ...allocateRow(height), name, array: arrays[name] }));
  const predictionRow = {
    ...timeAxis.plot,
    y: y + GAP,
    height: timeAxis.plot.y + timeAxis.plot.height - y - GAP,
  };
  return { timeAxis, cellRow, input: inputRow, heatmaps, predictionRow };
}

function drawRowLabel(context: Context2D, { x, y, height }: Box, text: string) {
  drawLabel(context, text, x - 8, y + height / 2, { align: "right", color: getPalette().foreground });
}

/** Draws the input sequence. The first input is outlined, because it alone determines the label. */
function drawInputs(context: Context2D, box: Box, { length, toPixelX }: TimeAxis, { data }: Tensor) {
  const [width, { getColor }] = [box.width / length, createColorScale("x")];
  const gap = width > 4 ? 1 : 0;
  for (const [index, value] of data.entries()) {
    context.fillStyle = getColor(value);
    context.fillRect(box.x + index * width, box.y, width - gap, box.height);
    if (width > 9 && value)
      drawLabel(context, value > 0 ? "+" : "−", toPixelX(index + 1) - gap / 2, box.y + box.height / 2, {
        color: getPalette().panelBackground,
      });
  }
  const firstInputOutline = new Path2D();
  firstInputOutline.rect(box.x - 1, box.y - 1, width - gap + 2, box.height + 2);
  strokePath(context, firstInputOutline, getPalette().foreground, 1.5);
  drawRowLabel(context, box, t("Input x"));
}

/** Draws a tensor of shape (unit, time) as a labeled heatmap. */
function drawStateHeatmap(context: Context2D, box: Box, key: string, { shape: [, length], data }: Tensor) {
  context.imageSmoothingEnabled = length > box.width;
  context.drawImage(
    createBitmap(Uint32Array.from(data, createColorScale(key).getPixel), length),
    box.x,
    box.y,
    box.width,
    box.height,
  );
  drawRowLabel(context, box, HEATMAP_LABELS[key]);
}

/**
 * Plots the prediction at each step for the sequence and for its copy with the first bit flipped. Where the
 * lines meet, the first bit is forgotten.
 */
function drawPredictions(
  context: Context2D,
  box: Box,
  { toPixelX }: TimeAxis,
  predictions: Tensor,
  trueLabel: number,
) {
  const toPixelY = (probability: number) => box.y + 2 + (1 - probability) * (box.height - 4);
  for (const [text, probability] of Object.entries({ "+1": 1, "?": 0.5, "−1": 0 })) {
    drawGridline(context, box, toPixelY(probability));
    drawLabel(context, text, box.x + box.width + 10, toPixelY(probability), { align: "left", size: 10 });
  }
  for (const [isFlipped, row] of toRows(predictions).entries()) {
    context.setLineDash(isFlipped ? [4, 5] : []);
    strokePath(
      context,
      createPolyline(row.map((probability, index) => [toPixelX(index + 1), toPixelY(probability)])),
      getPalette().classes[trueLabel ^ isFlipped],
      2,
    );
  }
  context.setLineDash([]);
  drawRowLabel(context, box, t("Probability"));
}
