import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import { formatSignificant, getQuantities, getWeightQuantities, renderMath } from "./notation.ts";
import { createNumberInput, setInputValue } from "./number-input.ts";
import type { BackpropStore } from "./state.ts";
import type { BackpropActions, ChainPath, Trace } from "./types.ts";

/**
 * Shows the chain rule for one weight: the factors along each path, their sum, and a finite-difference check.
 */
export function mountChainRule(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const select = queryRequired(root, "select", HTMLSelectElement);
  select.onchange = () => actions.selectWeight(JSON.parse(select.value));
  const valueInput = createNumberInput(t("The weight's value"), (value) =>
    actions.edit((trace) => replaceSelectedWeight(trace, value)),
  );
  queryRequired(root, "[data-control=value]").append(valueInput);
  const table = queryRequired(root, "table");

  function highlightPath({ target }: Event) {
    const cell = target instanceof Element ? target.closest("[data-path]") : null;
    if (cell instanceof HTMLElement) store.set({ path: Number(cell.dataset.path), focus: "chain" });
  }
  for (const type of ["pointerover", "focusin", "click"]) table.addEventListener(type, highlightPath);

  store.watch(["trace"], (trace: Trace) => {
    const { setup, chain } = trace;
    select.replaceChildren(...trace.layers.map((_, index) => createWeightOptions(trace, index + 1)));
    select.value = JSON.stringify(setup.weight);
    setInputValue(valueInput, chain.value);
    setText(queryRequired(root, ".count"), describePaths(chain));
    table.replaceChildren(...createTableSections(trace));
    table.classList.toggle("single-path", chain.count === 1 && chain.paths[0].factors.length > 6);
    showGradientCheck(root, trace);
  });
  store.watch(["trace", "path"], (trace: Trace, pathIndex) => {
    const factors = describeFactors(trace, trace.chain.paths[pathIndex]);
    table.querySelectorAll("tbody th").forEach((heading, position) => {
      heading.replaceChildren(
        renderMath(factors[position].name),
        createElement("span", { class: "note" }, factors[position].about),
      );
    });
    for (const cell of table.querySelectorAll("[data-path]")) {
      const isSelected = cell.getAttribute("data-path") === String(pathIndex);
      cell.classList.toggle("selected", isSelected);
      cell.querySelector("button")?.setAttribute("aria-pressed", String(isSelected));
    }
  });
  store.watch(["walkthrough", "navigation"], ({ done }, { practice }) =>
    root.classList.toggle("answers-hidden", practice && !done),
  );
}

function describePaths({ count, paths }: Trace["chain"]) {
  const values = { count: count.toLocaleString(language), shown: paths.length };
  if (count === 1) return t("One path leads from this weight to the loss. Multiply the factors along it.");
  if (count === paths.length)
    return t("{count} paths lead to the loss. Multiply along each, then add.", values);
  return t("{count} paths lead to the loss. Here are the {shown} largest.", values);
}

/** Returns the name and description of each derivative along a path, from the loss back to the weight. */
function describeFactors(trace: Trace, { units }: ChainPath) {
  const { getQuantity } = getQuantities(trace);
  const { weight } = trace.setup;
  const nodes = units.flatMap((unit, position) => {
    const k = weight.layer + position;
    const input = weight.column === null ? t("always 1") : t("input");
    const preActivation = { name: getQuantity("a", k, unit).name, about: position ? t("weight") : input };
    return trace.layers[k - 1].slope
      ? [preActivation, { name: getQuantity("h", k, unit).name, about: t("derivative") }]
      : [preActivation];
  });
  const startsFromError = trace.layers[trace.layers.length - 1].slope || trace.setup.loss === "cross_entropy";
  nodes.push({ name: "L", about: startsFromError ? t("error") : t("output δ") });
  const denominators = [getWeightQuantities(trace, weight).weight, ...nodes];
  return nodes
    .map(({ name, about }, position) => ({ name: `∂${name}/∂${denominators[position].name}`, about }))
    .reverse();
}

/** Builds one column per path. With a single path, an extra column shows the running product. */
function createTableSections({ chain: { paths, count, rest } }: Trace) {
  const hasOmittedPaths = count > paths.length;
  const createPathCells = (tag: "th" | "td", getContent: (path: ChainPath, index: number) => Node | string) =>
    paths.map((path, index) => createElement(tag, { "data-path": index }, getContent(path, index)));
  const tooltip = t("Highlight this path in the diagram.");
  const headerCells = createPathCells("th", (_, index) => {
    const name = count === 1 ? t("Each factor") : t("Path {number}", { number: index + 1 });
    return createElement("button", { type: "button", "data-tip": tooltip }, name);
  });
  const extraHeading = count === 1 ? t("Cumulative") : hasOmittedPaths && t("Other paths");
  const rows = paths[0].running.map((runningProduct, position) => {
    const factors = createPathCells(
      "td",
      ({ factors }) => `${position ? "× " : ""}${formatSignificant(factors[position])}`,
    );
    const extraCell =
      extraHeading &&
      createElement("td", { class: "note" }, count === 1 ? formatSignificant(runningProduct) : "…");
    return createElement("tr", {}, createElement("th", { scope: "row" }), ...factors, extraCell);
  });
  const products = createPathCells("td", ({ product }) => formatSignificant(product));
  const footerCells = [
    createElement("th", { scope: "row" }, t("Product")),
    ...products,
    extraHeading && createElement("td", {}, hasOmittedPaths && formatSignificant(rest)),
  ];
  return [
    createElement(
      "thead",
      {},
      createElement(
        "tr",
        {},
        createElement("td"),
        ...headerCells,
        extraHeading && createElement("th", {}, extraHeading),
      ),
    ),
    createElement("tbody", {}, ...rows),
    createElement("tfoot", {}, createElement("tr", {}, ...footerCells)),
  ];
}

function showGradientCheck(root: HTMLElement, trace: Trace) {
  const { chain, check, update, setup } = trace;
  const { weight, gradient } = getWeightQuantities(trace, setup.weight);
  const setContent = (name: string, content: Node | string) =>
    queryRequired(root, `[data-testid=${name}]`).replaceChildren(content);
  setContent("gradient-name", renderMath(gradient.name));
  setContent("sum", formatSignificant(chain.sum, 7));
  setContent("gradient", formatSignificant(chain.gradient, 7));
  setContent("difference", formatSignificant(check.slope, 7));
  setContent(
    "nudged",
    `(${formatSignificant(check.above, 12)} − ${formatSignificant(check.below, 12)}) / (2 × ${formatSignificant(check.nudge)})`,
  );

  const resultElement = queryRequired(root, ".status-message");
  resultElement.classList.toggle("mismatch", !check.agrees);
  const matchText = t(
    "{agreeing} of this network's {count} gradients match their finite differences.",
    check,
  );
  const mismatchText = t(
    "They differ: the perturbation crosses a non-differentiable point, or the curvature is too high here.",
  );
  setText(resultElement, check.agrees ? `✓ ${matchText}` : mismatchText);

  const updateText = `${formatSignificant(chain.value)} − ${formatSignificant(setup.learning_rate)} × (${formatSignificant(chain.gradient)}) = `;
  const isFrozen = setup.weight.column === null && !setup.update_biases;
  setContent(
    "new-value",
    renderMath(`${weight.name} ← ${isFrozen ? "" : updateText}${formatSignificant(update.value, 6)}`),
  );
}

function createWeightOptions(trace: Trace, layer: number) {
  const weights = trace.layers[layer - 1].W.flatMap((entries, row) =>
    [...entries.keys(), null].map((column) => ({ layer, row, column })),
  );
  const options = weights.map((weight) =>
    createElement(
      "option",
      { value: JSON.stringify(weight) },
      getWeightQuantities(trace, weight).weight.name,
    ),
  );
  return createElement("optgroup", { label: t("Layer {layer}", { layer }) }, ...options);
}

/** Returns the spec change that sets the selected weight to `value`. */
function replaceSelectedWeight({ setup }: Trace, value: number) {
  const { layer, row, column } = setup.weight;
  const weights = structuredClone(setup.weights);
  const [W, b] = Object.values(weights).slice(2 * (layer - 1)) as [number[][], number[]];
  if (column === null) b[row] = value;
  else W[row][column] = value;
  return { weights };
}
