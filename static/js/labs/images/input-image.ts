import type { Visualization } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawImage } from "../../plot/image-grid.ts";
import type { Actions } from "../../run/actions.ts";
import { mountDrawingPad } from "./drawing-pad.ts";
import type { FeatureUnit } from "./feature-maps.ts";
import { getClassNames } from "./labels.ts";
import type { ImagesStore } from "./state.ts";

/** Shows the input image (the store's `drawnStrokes`, or else its `example`) and the network's prediction. */
export function mountInputImage(root: HTMLElement, store: ImagesStore, actions: Actions) {
  const render = createCanvasRenderer(queryRequired(root, ".network-input canvas", HTMLCanvasElement));
  const [caption, predictionText, labelText, classList] = [
    ".network-input figcaption",
    ".answer",
    ".truth",
    ".classes",
  ].map((selector) => queryRequired(root, selector));
  const clearButton = queryRequired(root, "[name=clear]", HTMLButtonElement);

  mountDrawingPad(queryRequired(root, ".pad canvas", HTMLCanvasElement), store);
  clearButton.onclick = () => store.set({ drawnStrokes: [] });
  store.set({ example: null });

  store.watch(["drawnStrokes", "example"], (strokes, exampleIndex) => {
    clearButton.disabled = !strokes.length;
    root.classList.toggle("has-strokes", strokes.length > 0);
    actions.watch(
      strokes.length || exampleIndex !== null
        ? { type: "features", strokes, example: exampleIndex }
        : { type: "features" },
    );
  });
  store.watch(["samples"], (samples) =>
    classList.replaceChildren(
      ...samples.info.names.keys().map((label: number) => createClassButton(samples, label, store)),
    ),
  );
  store.watch(["features", "unit", "theme"], ({ arrays }, unit: FeatureUnit | null) => {
    const size = unit?.layer.sight?.size;
    const receptiveFieldText = size
      ? t("Receptive field: {size}×{size}", { size })
      : t("Receptive field: whole image");
    setText(caption, unit ? receptiveFieldText : t("Network input"));
    render((context, box) => {
      drawImage(context, box, arrays[""]);
      if (unit) drawReceptiveField(context, box, arrays[""].shape, unit);
    });
  });
  store.watch(["features", "samples"], ({ info: { beliefs: probabilities, label } }, samples) => {
    const names = getClassNames(samples);
    const predictedClass = probabilities.indexOf(Math.max(...probabilities));
    setText(
      predictionText,
      t("Predicted: {name} ({share}).", {
        name: names[predictedClass],
        share: formatPercent(probabilities[predictedClass], 0),
      }),
    );
    const resultText =
      label === predictedClass ? t("Correct.") : t("The true class is {name}.", { name: names[label] });
    setText(labelText, label === null ? t("Your drawing is scaled and centred first.") : resultText);
    for (const [index, button] of classList.querySelectorAll("button").entries()) {
      button.style.setProperty("--probability", probabilities[index]);
      button.classList.toggle("predicted", index === predictedClass);
      button.ariaDescription = formatPercent(probabilities[index], 0);
    }
  });
}

/**
 * Creates a button with a class's probability bar above an example image. Each click selects the next
 * example.
 */
function createClassButton({ arrays, info }: Visualization, label: number, store: ImagesStore) {
  const sampleIndices = [...info.labels.keys()].filter((index) => info.labels[index] === label);
  const name = t(info.names[label]);
  const canvas = createElement("canvas", { "aria-hidden": "true" });
  let clickCount = 0;
  if (sampleIndices.length)
    createCanvasRenderer(canvas)((context, box) => drawImage(context, box, arrays[""], sampleIndices[0]));
  return createElement(
    "button",
    {
      ...{
        type: "button",
        disabled: !sampleIndices.length,
        "aria-label": t("Show an example of {name}", { name }),
      },
      "data-tip": `${name}\n${t("The bar is the predicted probability of this class. Click for an example, and again for another.")}`,
      onclick: () =>
        store.set({
          drawnStrokes: [],
          example: info.examples[sampleIndices[clickCount++ % sampleIndices.length]],
        }),
    },
    createElement("i"),
    canvas,
  );
}

/** Outlines a unit's receptive field. */
function drawReceptiveField(
  context: Context2D,
  box: Box,
  [, height, width]: number[],
  { layer: { sight: receptiveField }, row, column }: FeatureUnit,
) {
  const { size, jump, start } = receptiveField ?? { size: Math.max(height, width), jump: 0, start: 0 };
  const getPixelRange = (index: number, imageSize: number, boxSize: number) =>
    [0, size].map((offset) =>
      Math.max(1, Math.min(boxSize - 1, ((start + index * jump + offset) * boxSize) / imageSize)),
    );
  const [[left, right], [top, bottom]] = [
    getPixelRange(column, width, box.width),
    getPixelRange(row, height, box.height),
  ];
  Object.assign(context, { strokeStyle: getPalette().classes[0], lineWidth: 2 });
  context.strokeRect(left, top, right - left, bottom - top);
}
