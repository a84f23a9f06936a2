/** Panels of the McCulloch-Pitts page: a threshold unit that counts its active inputs. */

import type { Setting, Spec } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, createDiscs, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { Actions } from "../../run/actions.ts";
import { createHypercubeRenderer } from "./hypercube.ts";
import { formatInputName, formatWeightedSum, GATE_LABELS } from "./notation.ts";
import { computeColumnCenters, createEdgePath, drawUnit } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";
import { bindInputCountButtons, createTruthTable, wrapRowIndex } from "./truth-table.ts";

type Row = { x: number[]; sum: number; vetoed: boolean; y: number };

const THRESHOLD_SETTING: Setting = {
  name: "threshold",
  label: t("Threshold θ"),
  about: t("How many excitatory inputs must be on for the unit to fire."),
  type: "integer",
  default: 1,
  min: 0,
  max: 4,
  slider: { min: 0, max: 4, log: false },
};

/** Shows the unit evaluated on the selected row, and its settings. */
export function mountNeuron(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const inhibitoryButtons = [...queryRequired(root, "[data-control=inhibitory]").querySelectorAll("button")];
  const threshold = createInput(THRESHOLD_SETTING, (threshold) => actions.edit({ threshold }));
  const renderInputCount = bindInputCountButtons(root, (length) =>
    actions.edit({
      inhibitory: Array.from({ length }, (_, index) => store.get("spec").inhibitory[index] ?? false),
    }),
  );
  queryRequired(root, "[data-control=threshold]").append(threshold.element);
  for (const [index, button] of inhibitoryButtons.entries())
    button.onclick = () => {
      const { inhibitory } = store.get("spec");
      actions.edit({ inhibitory: inhibitory.with(index, !inhibitory[index]) });
    };

  store.watch(["requestedSpec", "isSynced"], (requestedSpec, isSynced) => {
    if (isSynced) threshold.show(requestedSpec.threshold);
    renderInputCount(requestedSpec.inhibitory.length);
    for (const [index, button] of inhibitoryButtons.entries()) {
      button.hidden = index >= requestedSpec.inhibitory.length;
      button.ariaPressed = String(Boolean(requestedSpec.inhibitory[index]));
    }
  });
  store.watch(["requestedSpec", "response", "row", "theme"], (requestedSpec, { rows }, selectedRow) => {
    const row = rows[wrapRowIndex(selectedRow, rows)];
    setText(queryRequired(root, ".status-message"), describeOutput(row, requestedSpec.threshold));
    render((context, box) => drawNeuron(context, box, requestedSpec, row));
  });
}

function describeOutput({ sum, vetoed: isInhibited, y }: Row, threshold: number) {
  if (isInhibited) return t("An inhibitory input is on, so the unit does not fire, whatever the sum.");
  if (y) return t("The sum is {sum}, which reaches the threshold {threshold}: it fires.", { sum, threshold });
  return t("The sum is {sum}, below the threshold {threshold}: it does not fire.", { sum, threshold });
}

function drawNeuron(context: Context2D, box: Box, { inhibitory, threshold }: Spec, { x, sum, y }: Row) {
  const { classes, borderStrong, panelBackground, foreground } = getPalette();
  const radius = Math.min(48, box.height / 3.2, box.width / 7);
  const [[centerX, centerY]] = computeColumnCenters(box, box.width * 0.56, 1);
  const output = [box.width - 22, centerY];
  for (const [index, center] of computeColumnCenters(box, 44, x.length, 84).entries()) {
    const angle = (index - (x.length - 1) / 2) * 0.62;
    const end = [centerX - (radius + 8) * Math.cos(angle), centerY + (radius + 8) * Math.sin(angle)];
    const color = classes[inhibitory[index] ? 0 : 1];
    context.setLineDash(x[index] ? [] : [2, 5]);
    strokePath(context, createEdgePath(center, end), color, x[index] ? 3.5 : 1.5);
    context.setLineDash([]);
    if (inhibitory[index]) {
      fillPath(context, createDiscs([end], 7), panelBackground);
      strokePath(context, createDiscs([end], 7), color, 2.5);
    } else strokePath(context, createArrow([end[0] - 4, end[1]], [end[0] + 5, end[1]], 9), color, 2.5);
    drawUnit(context, center, 17, x[index], String(x[index]));
    drawLabel(context, formatInputName(index), 11, center[1], { size: 15, color: foreground });
  }
  strokePath(
    context,
    createArrow([centerX, centerY], [output[0] - 22, centerY]),
    y ? classes[1] : borderStrong,
    y ? 3.5 : 1.5,
  );
  drawUnit(context, [centerX, centerY], radius, y, `${sum} ≥ ${threshold} ?`);
  drawLabel(context, t("sum ≥ θ"), centerX, centerY - radius - 12, { size: 12 });
  drawUnit(context, output, 17, y, String(y));
  drawLabel(context, "y", output[0], centerY - 30, { size: 15, color: foreground });
}

export function mountTruthTable(root: HTMLElement, store: NeuronsStore) {
  const tip = t("How many of the excitatory inputs are on.");
  const renderTable = createTruthTable(root, store, { heading: t("Sum"), tip });
  store.watch(["response", "row"], ({ rows, table, name }, row) => {
    const sumTexts = rows.map(({ sum, vetoed: isInhibited }: Row) =>
      isInhibited ? t("inhibited") : String(sum),
    );
    const inputs = rows.map(({ x }: Row) => x);
    renderTable(inputs, table, sumTexts, wrapRowIndex(row, table));
    setText(queryRequired(root, ".note"), GATE_LABELS[name ?? ""] ?? "");
  });
}

/** Shows the table rows as hypercube vertices, separated by a line or a plane. */
export function mountGeometry(root: HTMLElement, store: NeuronsStore) {
  const render = createHypercubeRenderer(queryRequired(root, "canvas", HTMLCanvasElement), store);
  store.watch(["response", "row", "camera", "theme"], ({ rows, table, weights, bias }, row) => {
    const inputs = rows.map(({ x }: Row) => x);
    render({ rows: inputs, table, row: wrapRowIndex(row, table), plane: { weights, bias } });
    const boundaryText = t("The decision boundary is {sum} = 0.", { sum: formatWeightedSum(weights, bias) });
    const caption = new Set(table).size > 1 ? boundaryText : t("All vertices are on the same side.");
    const hint = weights.length > 2 && createElement("span", {}, t("drag to rotate"));
    queryRequired(root, ".legend").replaceChildren(createElement("span", {}, caption), hint || "");
  });
}
