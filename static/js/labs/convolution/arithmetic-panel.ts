import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCoalescedRequest } from "./latest-request.ts";
import { createNumberGrid, formatCell } from "./number-grid.ts";
import type { ConvolutionState, ConvolutionStore } from "./state.ts";

const MAX_TERM_COUNT = 9;

const formatFactor = (value: number | null) =>
  Number(value) < 0 ? `(${formatCell(value)})` : formatCell(value);

function createGridFigure(label: string, planes: (number | null)[][][]) {
  const grids = planes.map((plane) => createNumberGrid(plane, { label }).container);
  return createElement(
    "figure",
    {},
    createElement("div", { class: "number-grids" }, ...grids),
    createElement("figcaption", { class: "note" }, label),
  );
}

function formatExpression({ values, weights }: ConvolutionState["terms"], operation: string) {
  const [x, w] = [values.flat(2), weights?.flat(2)];
  const count = x.length;
  if (w && count > MAX_TERM_COUNT) return t("The sum of all {count} products", { count });
  if (w) return x.map((value, index) => `${formatFactor(value)}×${formatFactor(w[index])}`).join(" + ");
  if (operation === "max_pool") return `max(${count > MAX_TERM_COUNT ? "…" : x.map(formatCell).join(", ")})`;
  return `(${count > MAX_TERM_COUNT ? `${formatFactor(x[0])} + … + ${formatFactor(x[count - 1])}` : x.map(formatFactor).join(" + ")}) / ${count}`;
}

/** Shows the computation of the output value at the window's position. */
export function mountArithmeticPanel(root: HTMLElement, store: ConvolutionStore) {
  const requestTerms = createCoalescedRequest(store, "/convolve/terms", "terms");
  const sumElement = queryRequired(root, ".sum");
  const createOperator = (text: string) => createElement("b", { class: "sign" }, text);

  store.watch(["outputPosition", "positionedSpec"], (at, spec) => requestTerms({ ...spec, at }));
  store.watch(["terms", "theme"], (terms) => {
    const { values, weights, products, result, at } = terms;
    const parts = [createGridFigure(t("Input patch"), values)];
    if (weights && products)
      parts.push(
        createOperator("×"),
        createGridFigure(t("Kernel"), weights),
        createOperator("="),
        createGridFigure(t("Products"), products),
      );
    queryRequired(root, ".terms").replaceChildren(...parts);
    queryRequired(root, "header .note").textContent = t("Row {row}, column {column}", {
      row: at[1] + 1,
      column: at[2] + 1,
    });
    sumElement.replaceChildren(
      `${formatExpression(terms, store.get("positionedSpec").operation)} = `,
      createElement("strong", {}, formatCell(result)),
    );
  });
  // Announcements during the animation would be too frequent for a screen reader.
  store.watch(["playing"], (playing) => {
    sumElement.ariaLive = playing ? "off" : "polite";
  });
}
