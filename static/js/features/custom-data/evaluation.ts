import type { Tensor } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatWithSeparators, getMinMax } from "../../lib/number-format.ts";
import { computeAxisMargin, createScale, drawAxes } from "../../plot/axes.ts";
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
  truncateText,
  withClip,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawConfusionMatrix } from "../../plot/confusion-matrix.ts";
import type { CustomDataStore } from "./state.ts";

const LABEL_MARGIN = 16; // Pixels reserved for the class labels.
const MAX_LABELED_CLASS_COUNT = 16;

/** Shows the confusion matrix, or predicted against actual values. */
export function mountEvaluation(root: HTMLElement, store: CustomDataStore) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const [title, score, legend] = ["h2", ".score", ".legend"].map((selector) => queryRequired(root, selector));
  const render = createCanvasRenderer(canvas, 0.05);

  store.watch(["verdicts", "points", "theme"], ({ arrays, info }, points) => {
    const { confusion, actual, predicted } = arrays;
    const rowCount = info.tested;
    const rowsText = info.held_out
      ? t("{count} test rows", { count: rowCount })
      : t("{count} training rows", { count: rowCount });
    if (confusion) {
      const diagonal = [...confusion.data].filter(
        (_: number, index: number) => index % (confusion.shape[0] + 1) === 0,
      );
      const accuracy = formatPercent(diagonal.reduce((a: number, b: number) => a + b) / rowCount);
      setText(score, t("Accuracy {share}, on {rows}", { share: accuracy, rows: rowsText }));
      render((context, box) => drawMatrix(context, box, confusion, points.info.labels));
    } else {
      setText(
        score,
        t("Mean absolute error {error}, on {rows}", {
          error: formatWithSeparators(info.error),
          rows: rowsText,
        }),
      );
      render((context, box) => drawPredictedVsActual(context, box, actual.data, predicted.data));
    }
    setText(title, confusion ? t("Confusion matrix") : t("Predicted vs. actual"));
    setText(
      legend,
      confusion ? t("Rows: true. Columns: predicted.") : t("A perfect prediction lies on the line."),
    );
    canvas.ariaLabel = `${title.textContent}: ${score.textContent}`;
  });
}

function drawMatrix(context: Context2D, bounds: Box, confusion: Tensor, names: string[]) {
  const box = fitSquare(insetBox(bounds, { left: LABEL_MARGIN, top: LABEL_MARGIN }));
  const cellSize = box.width / names.length;
  drawConfusionMatrix(context, box, confusion);
  if (names.length > MAX_LABELED_CLASS_COUNT) return;
  for (const [index, name] of names.entries()) {
    const [text, offset] = [truncateText(name, cellSize), (index + 0.5) * cellSize];
    drawLabel(context, text, box.x + offset, box.y - LABEL_MARGIN / 2);
    context.save();
    context.translate(box.x - LABEL_MARGIN / 2, box.y + offset);
    context.rotate(-Math.PI / 2);
    drawLabel(context, text, 0, 0);
    context.restore();
  }
}

function drawPredictedVsActual(
  context: Context2D,
  bounds: Box,
  actual: Tensor["data"],
  predicted: Tensor["data"],
) {
  const [minimum, maximum] = getMinMax(actual);
  const margin = (maximum - minimum || Math.abs(maximum) || 1) / 10;
  const [low, high] = [minimum - margin, maximum + margin];
  const box = fitSquare(
    insetBox(bounds, { left: computeAxisMargin(low, high), right: 6, top: 5, bottom: 17 }),
  );
  const toPixels = createScale(box, [low, high, low, high]);
  const { classes, borderStrong } = getPalette();
  withClip(context, box, () => {
    strokePath(context, createPolyline([toPixels(low, low), toPixels(high, high)]), borderStrong);
    const dots = Array.from(actual, (value, index) =>
      toPixels(value, Math.max(low, Math.min(high, predicted[index]))),
    );
    fillPath(context, createDiscs(dots, dots.length > 300 ? 1.6 : 2.6), `${classes[1]}b0`);
  });
  drawAxes(context, box, [low, high, low, high], [t("actual"), t("predicted")]);
}
