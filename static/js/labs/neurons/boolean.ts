/** Panels of the Boolean functions page. */

import { bindToggle } from "../../controls/toggles.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { language, t } from "../../lib/i18n.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, drawLabel, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import { createGateButtons } from "./gate-presets.ts";
import { createHypercubeRenderer } from "./hypercube.ts";
import { formatInputName, formatRounded, formatWeightedSum } from "./notation.ts";
import { computeColumnCenters, createEdgePath, drawUnit, getWeightColor } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";
import { bindInputCountButtons, createTruthTable, wrapRowIndex } from "./truth-table.ts";

const ROW_INTERVAL_MS = 900;

/** The editable truth table. */
export function mountEditableTruthTable(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const getTable = () => store.get("spec").table;
  const renderTable = createTruthTable(root, store, {
    heading: "w·x + b",
    tip: t("The single perceptron's weighted sum, if one exists. It fires when the sum is at least 0."),
    onClick: (row) => actions.edit({ table: getTable().with(row, 1 - getTable()[row]) }),
  });
  const renderGates = createGateButtons(root, (table) => actions.edit({ table }));
  // When inputs are added, the old truth table is repeated, so the new inputs initially have no effect.
  const renderInputCount = bindInputCountButtons(root, (inputs) =>
    actions.edit({
      table: Array.from({ length: 2 ** inputs }, (_, row) => getTable()[row % getTable().length]),
    }),
  );
  queryRequired(root, ".random").onclick = () =>
    actions.edit({ table: getTable().map(() => Math.round(Math.random())) });

  store.watch(["requestedSpec", "response", "row"], ({ table }, response, row) => {
    renderTable(
      response.rows,
      table,
      response.sums?.map(formatRounded) ?? table.map(() => "–"),
      wrapRowIndex(row, table),
    );
    renderGates(response);
    renderInputCount(response.rows[0].length);
  });
}

/** Shows a single perceptron's weights, or a proof that the function is not linearly separable. */
export function mountSeparability(root: HTMLElement, store: NeuronsStore) {
  const render = createHypercubeRenderer(queryRequired(root, "canvas", HTMLCanvasElement), store);
  const resultElement = queryRequired(root, ".status-message");

  store.watch(["response"], (response) => {
    const [title, text] = response.separable
      ? describeWeights(requireValue(response.weights), requireValue(response.bias))
      : describeConflict(response.rows, requireValue(response.conflict));
    resultElement.dataset.level = response.separable ? "good" : "alarm";
    resultElement.replaceChildren(createElement("strong", {}, title), " ", text);
    const [separableCount, functionCount] = [response.separable_count, response.function_count].map((n) =>
      n.toLocaleString(language),
    );
    setText(
      queryRequired(root, ".separable-count span"),
      t("One perceptron computes {some} of the {all} tables of this size.", {
        some: separableCount,
        all: functionCount,
      }),
    );
    queryRequired(root, "meter", HTMLMeterElement).value = response.separable_count / response.function_count;
  });
  store.watch(
    ["requestedSpec", "response", "row", "camera", "theme"],
    ({ table }, { rows, weights, bias, conflict }, row) => {
      // The weighted sums are integers, so shifting the bias by 0.5 keeps the plane off every vertex.
      render({
        rows,
        table,
        conflict,
        row: wrapRowIndex(row, table),
        plane: weights && { weights, bias: bias + 0.5 },
      });
    },
  );
}

function describeWeights(weights: number[], bias: number) {
  const sum = formatWeightedSum(weights, bias);
  return [t("Yes"), t("It fires when {sum} ≥ 0. These are the smallest integer weights.", { sum })];
}

function describeConflict(rows: number[][], conflict: { on: number[]; off: number[] }) {
  const [a, b, c, d] = [...conflict.on, ...conflict.off].map((row) => rows[row].join(""));
  const text = t(
    "Rows {a} and {b} must fire, and {c} and {d} must not. Both pairs have the same midpoint, which cannot lie on both sides of a decision boundary.",
    { a, b, c, d },
  );
  return [t("No"), text];
}

/** Shows the network with one hidden perceptron per table row, evaluated on the selected row. */
export function mountHiddenLayerNetwork(root: HTMLElement, store: NeuronsStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let timer = 0;

  bindToggle(root, store, "isCycling");
  store.watch(["isCycling"], (isCycling) => {
    clearInterval(timer);
    if (isCycling) timer = setInterval(() => store.set({ row: store.get("row") + 1 }), ROW_INTERVAL_MS);
  });
  store.watch(["response", "row", "theme"], ({ rows, network }, selectedRow) => {
    const row = wrapRowIndex(selectedRow, rows);
    const text = t(
      "On input {x}, only the unit for {x} reaches 0. Its weight to the output is {weight}, so y = {y}.",
      {
        x: rows[row].join(""),
        weight: network.W2[row],
        y: network.outputs[row],
      },
    );
    setText(queryRequired(root, ".status-message"), text);
    showLegend([
      t("Weights"),
      ...[1, -1].map((w) => ({
        name: w > 0 ? "+1" : "−1",
        shape: "line" as const,
        fill: getWeightColor(w),
      })),
      { name: "0", shape: "dashes", fill: getWeightColor(0) },
      t("Each hidden unit shows its weighted sum."),
    ]);
    render((context, box) => drawNetwork(context, insetBox(box, { top: 18 }), rows, network, row));
  });
}

function drawNetwork(
  context: Context2D,
  box: Box,
  rows: number[][],
  {
    W1,
    b1,
    W2,
    b2,
    sums,
    hidden,
    outputs,
  }: Record<"W1" | "sums" | "hidden", number[][]> &
    Record<"b1" | "W2" | "outputs", number[]> & { b2: number },
  row: number,
) {
  const { foreground } = getPalette();
  const inputs = computeColumnCenters(box, 44, rows[0].length, 110);
  const units = computeColumnCenters(box, box.width * 0.54, rows.length, 90);
  const [output] = computeColumnCenters(box, box.width - 26, 1);
  const radius = Math.min(18, box.height / rows.length / 2 - 1.5);

  for (const [j, unit] of units.entries()) {
    const fires = hidden[row][j];
    context.globalAlpha = fires ? 1 : 0.28;
    for (const [i, from] of inputs.entries())
      strokePath(context, createEdgePath(from, unit), getWeightColor(W1[j][i]), fires ? 3.5 : 1.25);
    context.globalAlpha = fires ? 1 : 0.55;
    context.setLineDash(W2[j] ? [] : [2, 6]);
    strokePath(context, createEdgePath(unit, output), getWeightColor(W2[j]), fires ? 3.5 : 1.25);
    context.setLineDash([]);
  }
  context.globalAlpha = 1;
  for (const [j, [x, y]] of units.entries()) {
    drawUnit(context, [x, y], radius, hidden[row][j], formatRounded(sums[row][j]));
    drawLabel(context, rows[j].join(""), x - radius - 4, y - Math.min(9, radius - 5), {
      align: "right",
      halo: true,
    });
    if (hidden[row][j])
      drawLabel(context, `b = ${formatRounded(b1[j])}`, x + radius + 4, y - 11, {
        align: "left",
        halo: true,
      });
  }
  for (const [i, center] of inputs.entries()) {
    drawUnit(context, center, 17, rows[row][i], String(rows[row][i]));
    drawLabel(context, formatInputName(i), 11, center[1], { size: 15, color: foreground });
  }
  drawUnit(context, output, 20, outputs[row], String(outputs[row]));
  drawLabel(context, "y", output[0], output[1] - 33, { size: 15, color: foreground });
  drawLabel(context, `b = ${formatRounded(b2)}`, output[0], output[1] + 33, { halo: true });
  drawLabel(context, t("{count} hidden perceptrons", { count: rows.length }), units[0][0], box.y - 10);
}
