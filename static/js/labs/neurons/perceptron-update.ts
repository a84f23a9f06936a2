/** The perceptron's next update and its convergence status. */

import type { Run } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort, getMinMax } from "../../lib/number-format.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, createDiscs, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { buildSeries, createEpochAxis } from "../../plot/history-series.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import { formatRounded, formatTuple, formatWeightedSum } from "./notation.ts";
import type { NeuronsStore, PerceptronUpdate } from "./state.ts";

/** Shows w ± x as arrows and as a table of components. */
export function mountPerceptronUpdate(root: HTMLElement, store: NeuronsStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const tableBody = queryRequired(root, "tbody");

  function createRow(name: string, values: number[], color: string) {
    const heading = createElement("th", {}, createElement("i", { class: "swatch line" }), name);
    heading.style.setProperty("--series-color", color);
    return createElement(
      "tr",
      {},
      heading,
      ...values.map((value) => createElement("td", {}, formatRounded(value))),
    );
  }

  store.watch(["correction", "theme"], ({ info: { w, next: nextUpdate } }) => {
    const { foreground, classes } = getPalette();
    const vectors = [{ name: "w", values: w, from: [0, 0, 0], to: w, color: foreground }];
    if (nextUpdate) {
      const [name, color] = nextUpdate.sign > 0 ? ["+ x", classes[1]] : ["− x", classes[0]];
      vectors.push({ name, values: nextUpdate.x, from: w, to: nextUpdate.w, color });
      vectors.push({
        name: t("new w"),
        values: nextUpdate.w,
        from: [0, 0, 0],
        to: nextUpdate.w,
        color: classes[2],
      });
    }
    tableBody.replaceChildren(...vectors.map(({ name, values, color }) => createRow(name, values, color)));
    setText(queryRequired(root, ".reason"), describeUpdate(w, nextUpdate));
    render((context, box) => drawVectors(context, box, vectors));
  });
}

function describeUpdate([bias, ...weights]: number[], nextUpdate: PerceptronUpdate | null) {
  if (!nextUpdate)
    return t("Nothing is left to correct. It fires when {sum} ≥ 0.", {
      sum: formatWeightedSum(weights, bias),
    });
  const values = {
    point: formatTuple(nextUpdate.x.slice(1)),
    sum: formatShort(nextUpdate.sum, 3),
    after: formatShort(nextUpdate.sum_after, 3),
  };
  return nextUpdate.sign > 0
    ? t("The point {point} is positive, but w·x = {sum} < 0. Adding x raises that to {after}.", values)
    : t("The point {point} is negative, but w·x = {sum} ≥ 0. Subtracting x lowers that to {after}.", values);
}

/** Draws the vectors without their bias components, scaled to fill `box`. */
function drawVectors(
  context: Context2D,
  box: Box,
  vectors: { name: string; from: number[]; to: number[]; color: string }[],
) {
  const endpoints = vectors.flatMap(({ from, to }) => [from, to]);
  const [[left, right], [bottom, top]] = [1, 2].map((axis) => getMinMax(endpoints.map((end) => end[axis])));
  const zoom = Math.min((box.width - 90) / (right - left), (box.height - 32) / (top - bottom), 1e3);
  const toPixels = ([, x, y]: number[]) => [
    box.width / 2 + (x - (left + right) / 2) * zoom,
    box.height / 2 - (y - (bottom + top) / 2) * zoom,
  ];
  const arrows = vectors.map(({ from, to, ...rest }) => ({
    tail: toPixels(from),
    tip: toPixels(to),
    ...rest,
  }));
  for (const { tail, tip, color } of arrows) strokePath(context, createArrow(tail, tip, 11), color, 3);
  fillPath(context, createDiscs([toPixels([0, 0, 0])], 4), getPalette().foreground);
  // Place each label on the outer side of its arrow.
  const centroid = [0, 1].map(
    (axis) => arrows.reduce((sum, { tail, tip }) => sum + tail[axis] + tip[axis], 0) / 6,
  );
  for (const { tail, tip, name, color } of arrows) {
    const [[x, y], [dx, dy]] = [tail, [tip[0] - tail[0], tip[1] - tail[1]]];
    const side = Math.sign(dy * (x - centroid[0]) - dx * (y - centroid[1])) || 1;
    const normalScale = (14 * side) / Math.hypot(dx, dy);
    const align = Math.abs(dy) < Math.abs(dx) / 3 ? "center" : dy * side > 0 ? "left" : "right";
    if (Number.isFinite(normalScale))
      drawLabel(context, name, x + dx / 2 + (dy * normalScale) / 2, y + dy / 2 - dx * normalScale, {
        halo: true,
        size: 14,
        color,
        align,
      });
  }
}

/** Shows the convergence status above a chart of the misclassified point count. */
export function mountConvergence(root: HTMLElement, store: NeuronsStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  const statusElement = queryRequired(root, ".status-message");

  store.watch(["run", "history", "theme"], (run: Run, history) => {
    const [level, title, text] = describeConvergence(run.metrics);
    statusElement.dataset.level = level;
    setText(queryRequired(statusElement, "strong"), title);
    setText(queryRequired(statusElement, "span"), text);
    setText(queryRequired(root, ".note"), t("{count} now", { count: run.metrics.missed }));
    render(() => {
      const lines = buildSeries(history, run, "missed", {
        name: t("misclassified"),
        color: getPalette().foreground,
      });
      const maxCount = Math.max(4, ...lines.flatMap(({ y }) => y));
      return {
        lines,
        x: { ...createEpochAxis(lines), title: t("Updates") },
        y: { range: [0, 1.08 * maxCount] },
      };
    });
  });
}

function describeConvergence({ missed: misclassifiedCount, updates, margin, bound }: Run["metrics"]) {
  const values = {
    updates,
    bound: bound && formatShort(Math.floor(bound), 5),
    margin: margin && formatShort(margin),
  };
  if (margin == null) return ["", "", t("With this many inputs, linear separability is not checked.")];
  if (bound == null) {
    const text = t(
      "The small dot lies in the convex hulls of both classes, so they are not linearly separable. The updates never end.",
    );
    return ["alarm", t("It cannot converge"), text];
  }
  if (misclassifiedCount) {
    const text = t(
      "These points are linearly separable, with margin γ = {margin}. So it needs at most (R/γ)² = {bound} updates.",
      values,
    );
    return ["", t("It will converge"), text];
  }
  return [
    "good",
    t("Converged"),
    t(
      "Every point is classified correctly. Updates made: {updates}. The theorem's bound is (R/γ)² = {bound}.",
      values,
    ),
  ];
}
