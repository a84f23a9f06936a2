import type { Tensor, Visualization } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, drawLabel, fitSquare, insetBox } from "../../plot/canvas.ts";
import { drawConfusionMatrix } from "../../plot/confusion-matrix.ts";
import { drawImage } from "../../plot/image-grid.ts";
import { getClassNames } from "./labels.ts";
import type { ImagesStore } from "./state.ts";

const MAX_CARD_COUNT = 12;
/** Pixels reserved for the class indices. */
const LABEL_MARGIN = 13;

/** Shows the confusion matrix and the most confident misclassifications. */
export function mountMisclassifications(root: HTMLElement, store: ImagesStore) {
  const canvas = queryRequired(root, ".matrix canvas", HTMLCanvasElement);
  const [score, caption] = ["header .note", ".matrix .legend"].map((selector) =>
    queryRequired(root, selector),
  );
  const render = createCanvasRenderer(canvas, 0.05);
  const cards = Array.from({ length: MAX_CARD_COUNT }, (_, index) => createCard(index, store));
  queryRequired(root, ".misclassified").append(...cards.map(({ element }) => element));

  store.set({ hoveredCell: null });
  canvas.onpointerleave = () => store.set({ hoveredCell: null });
  canvas.onpointermove = ({ offsetX, offsetY }) => {
    const { x, y, width } = getMatrixBox({
      x: 0,
      y: 0,
      width: canvas.clientWidth,
      height: canvas.clientHeight,
    });
    const fractions = [(offsetY - y) / width, (offsetX - x) / width];
    store.set({
      hoveredCell: fractions.every((fraction) => fraction >= 0 && fraction < 1) ? fractions : null,
    });
  };

  store.watch(["mistakes", "samples", "theme"], (visualization, samples) => {
    const names = getClassNames(samples);
    const { tested: imageCount, wrong: errorCount, held_out: isTestSet } = visualization.info;
    const counts = {
      wrong: errorCount,
      tested: imageCount,
      share: formatPercent(1 - errorCount / imageCount),
    };
    const text = isTestSet
      ? t("Accuracy {share}: {wrong} errors in {tested} test images", counts)
      : t("Accuracy {share}: {wrong} errors in {tested} training images", counts);
    setText(score, text);
    render((context, box) => drawMatrix(context, getMatrixBox(box), visualization.arrays.confusion));
    for (const card of cards) card.show(visualization, names);
  });
  store.watch(["mistakes", "samples", "hoveredCell"], ({ arrays: { confusion } }, samples, fractions) => {
    const names = getClassNames(samples);
    if (!fractions) return setText(caption, t("Rows: true. Columns: predicted."));
    const [row, column] = fractions.map((fraction: number) => Math.floor(fraction * names.length));
    const count = confusion.data[row * names.length + column];
    setText(
      caption,
      t("{truth} predicted as {guess}: {count}", { truth: names[row], guess: names[column], count }),
    );
  });
}

function getMatrixBox(box: Box) {
  return fitSquare(insetBox(box, { left: LABEL_MARGIN, top: LABEL_MARGIN }));
}

function drawMatrix(context: Context2D, box: Box, confusion: Tensor) {
  const [classCount] = confusion.shape;
  drawConfusionMatrix(context, box, confusion);
  for (let index = 0; index < classCount; index++) {
    const offset = (box.width * (index + 0.5)) / classCount;
    drawLabel(context, String(index), box.x + offset, box.y - LABEL_MARGIN / 2, { size: 10 });
    drawLabel(context, String(index), box.x - LABEL_MARGIN / 2, box.y + offset, { size: 10 });
  }
}

/** Creates a card for one misclassified image. A click selects it as the network's input. */
function createCard(index: number, store: ImagesStore) {
  const [canvas, caption] = [
    createElement("canvas", { "aria-hidden": "true" }),
    createElement("span", { class: "label-pair" }),
  ];
  const renderImage = createCanvasRenderer(canvas);
  const selectExample = () =>
    store.set({ drawnStrokes: [], example: store.get("mistakes").info.examples[index] });
  const element = createElement(
    "button",
    { type: "button", hidden: true, onclick: selectExample },
    canvas,
    caption,
  );

  function show({ arrays, info }: Visualization, names: string[]) {
    element.hidden = index >= info.examples.length;
    if (element.hidden) return;
    const [trueLabel, predictedLabel] = [names[info.labels[index]], names[info.guesses[index]]];
    // Show the true label only if it is numeric, because two class names would not fit in the caption.
    setText(caption, /^\d+$/.test(trueLabel) ? `${trueLabel} → ${predictedLabel}` : `→ ${predictedLabel}`);
    element.dataset.tip = t("{truth} predicted as {guess}. Click to see its activations.", {
      truth: trueLabel,
      guess: predictedLabel,
    });
    element.ariaLabel = `${caption.textContent}: ${element.dataset.tip}`;
    renderImage((context, box) => drawImage(context, fitSquare(box), arrays[""], index));
  }
  return { element, show };
}
