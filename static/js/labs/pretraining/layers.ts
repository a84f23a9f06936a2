/** Shows one of the two networks, with a card per layer. */

import type { Run, Tensor, Visualization } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatShort } from "../../lib/number-format.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, createDiscs, fillPath, fitSquare, insetBox } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCellLayout, drawTiles, GRAYSCALE } from "../../plot/image-grid.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { View } from "../../run/actions.ts";
import type { NetworkVariant } from "./stages.ts";
import { describeStage, ROLE_LABELS } from "./stages.ts";
import type { PretrainingState } from "./state.ts";

/** Range of the gradient bar, as powers of ten. */
const [MIN_EXPONENT, MAX_EXPONENT] = [-6, -1];

export function createLayersView(variant: NetworkVariant): View<PretrainingState> {
  return (root, store) => {
    const [grid, captions] = [queryRequired(root, ".layers"), queryRequired(root, ".captions")];
    const showLegend =
      variant === "pretrained" ? createLegendRenderer(queryRequired(root, ".legend")) : undefined;
    let cards: ReturnType<typeof createCard>[] = [];

    store.watch(["run"], ({ metrics }: Run) => {
      const score = metrics[variant === "random" ? "random_test_accuracy" : "test_accuracy"];
      setText(
        queryRequired(root, ".score"),
        score == null ? "" : `${t("Test accuracy")} ${formatPercent(score)}`,
      );
    });
    store.watch(["stages", "theme"], (visualization: Visualization) => {
      const { roles } = visualization.info[variant];
      if (cards.length !== roles.length + 1) {
        const hiddenLayerNumbers = roles.slice(1).map((_: string, index: number) => index + 1);
        const names = hiddenLayerNumbers.map((number: number) => t("Layer {number}", { number }));
        cards = [t("Input"), ...names, t("Output")].map((name, layerIndex) =>
          createCard(variant, name, layerIndex),
        );
        grid.replaceChildren(captions, ...cards.map(({ element }) => element));
      }
      setText(queryRequired(root, ".description"), describeStage(variant, roles));
      for (const card of cards) card.show(visualization);
      showLegend?.(visualization.info.names.map(createLegendItem));
    });
  };
}

function createLegendItem(name: string, index: number): LegendItem {
  return { name: t(name), shape: "dot", fill: getPalette().classes[index % 10] };
}

/** @param layerIndex 0 for the input layer */
function createCard(variant: NetworkVariant, name: string, layerIndex: number) {
  const [badge, bar, gradientText] = [
    createElement("span", { class: "role" }),
    createElement("i"),
    createElement("span"),
  ];
  const decoder = createElement("span", { class: "decoder" }, t("decoder"));
  const element = createElement(
    "div",
    { class: "layer" },
    createElement("header", { class: "column-header" }, createElement("h3", {}, name), badge, decoder),
  );

  function addCanvas(className: string, ariaLabel: string) {
    const canvas = createElement("canvas", { role: "img", "aria-label": ariaLabel });
    element.append(createElement("div", { class: `figure ${className}` }, canvas));
    return createCanvasRenderer(canvas, 0.02);
  }
  const renderEmbedding = addCanvas(
    "projection",
    t("{name}: the representation of the images, by class.", { name }),
  );
  const renderActivations = addCanvas(
    "activity",
    t("{name}: each unit's activation for each image.", { name }),
  );
  const renderReconstructions =
    variant === "pretrained" &&
    addCanvas("reconstruction", t("{name}: the images reconstructed from this layer.", { name }));
  element.append(createElement("p", { class: "gradient" }, bar, gradientText));

  function show(visualization: Visualization) {
    const { arrays, info } = visualization;
    const role = info[variant].roles[layerIndex - 1] ?? "given";
    const gradient = info[variant].gradients?.[layerIndex - 1];
    element.dataset.role = role;
    setText(badge, ROLE_LABELS[role] ?? t("pixels"));
    setText(gradientText, gradient == null ? "" : formatShort(gradient, 1));
    const fraction = (Math.log10(gradient ?? 0) - MIN_EXPONENT) / (MAX_EXPONENT - MIN_EXPONENT);
    bar.style.setProperty("--fraction", String(Math.max(0, Math.min(1, fraction))));

    const isAttached = role !== "absent";
    renderEmbedding(
      (context, box) => isAttached && drawEmbedding(context, box, visualization, variant, layerIndex),
    );
    renderActivations(
      (context, box) =>
        isAttached && drawActivations(context, box, arrays[`${variant}.activity.${layerIndex}`]),
    );
    const images = arrays[`rebuilt.${layerIndex}`];
    if (renderReconstructions)
      renderReconstructions((context, box) => images && drawImageRow(context, box, images));
  }
  return { element, show };
}

/** Draws a 2-D embedding of one layer's representation of the test images. */
export function drawEmbedding(
  context: Context2D,
  box: Box,
  { arrays, info }: Visualization,
  variant: NetworkVariant,
  layerIndex: number,
) {
  const { x, y, width } = insetBox(fitSquare(box), { left: 2, right: 2, top: 2, bottom: 2 });
  const { data } = arrays[`${variant}.places.${layerIndex}`];
  const centersByClass: number[][][] = info.names.map(() => []);
  for (const [index, label] of info.labels.entries())
    centersByClass[label].push([
      x + (width * data[2 * index]) / 255,
      y + (width * data[2 * index + 1]) / 255,
    ]);
  for (const [label, centers] of centersByClass.entries())
    fillPath(context, createDiscs(centers, Math.max(1.2, width / 55)), getPalette().classes[label % 10]);
}

/** Draws a tensor of shape (unit, image) as a heatmap. */
function drawActivations(context: Context2D, box: Box, { shape, data }: Tensor) {
  drawTiles(context, { shape: [1, ...shape], data }, getPalette().strong.signed.pixels, () => box);
}

function drawImageRow(context: Context2D, box: Box, images: Tensor) {
  const [count] = images.shape;
  const width = Math.min(box.width, count * box.height);
  const row = { ...box, x: (box.width - width) / 2 + 1, y: (box.height - width / count) / 2 + 1, width };
  drawTiles(context, images, GRAYSCALE, createCellLayout(row, count));
}
