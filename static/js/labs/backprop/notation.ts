/** Names and formats a trace's values, in the course's notation. */

import { createElement } from "../../lib/dom.ts";
import { formatShort } from "../../lib/number-format.ts";
import type { Quantity, Trace, WeightIndex } from "./types.ts";

type QuantityKind = "W" | "b" | "a" | "h" | "slope" | "dh" | "delta" | "dW" | "db";

const SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉";
const VARIABLE_OR_INDEX_PATTERN = /((?<![a-zA-Z\d])[a-zA-Zŷδηε](?![a-zA-Z]))|(\[[\d,]+\])/;

export function getQuantities({ layers, setup, loss }: Trace) {
  function formatName(kind: QuantityKind, k: number, indexText: string): string {
    const [W, b, a, delta] = ["W", "b", "a", "δ"].map((letter) => letter + SUBSCRIPTS[k] + indexText);
    const h = (k === 0 ? "x" : k === layers.length ? "ŷ" : `h${SUBSCRIPTS[k]}`) + indexText;
    return { W, b, a, h, delta, slope: `g′(${a})`, dh: `∂L/∂${h}`, dW: `∂L/∂${W}`, db: `∂L/∂${b}` }[kind];
  }

  function createQuantity(getName: (indexText: string) => string, array: any, index: number[]): Quantity {
    // Omit the index of a single-element array, so that a network with one unit per layer matches the
    // textbook's notation.
    const indexText = index.length && array.flat().length > 1 ? `[${index.map((i) => i + 1)}]` : "";
    return {
      name: getName(indexText),
      arrayName: getName(""),
      value: index.reduce((part, i) => part[i], array),
    };
  }

  return {
    /** Returns layer k's array, or one element of it. Layer 0 has only `h`, the input. */
    getQuantity: (kind: QuantityKind, k: number, ...index: number[]) =>
      createQuantity((indexText) => formatName(kind, k, indexText), k ? layers[k - 1][kind] : setup.x, index),
    y: (...index: number[]) => createQuantity((indexText) => `y${indexText}`, setup.y, index),
    L: { name: "L", value: loss },
  };
}

/** Returns a weight or a bias, and its gradient. */
export function getWeightQuantities(trace: Trace, { layer, row, column }: WeightIndex) {
  const { getQuantity } = getQuantities(trace);
  if (column === null)
    return { weight: getQuantity("b", layer, row), gradient: getQuantity("db", layer, row) };
  return { weight: getQuantity("W", layer, row, column), gradient: getQuantity("dW", layer, row, column) };
}

export function formatSignificant(value: number | null, digitCount = 4) {
  if (value === null) return "∞";
  // Gradients are often this small, and are easier to compare without an exponent.
  const isSmall = Math.abs(value) < 0.001 && Math.abs(value) >= 0.0001;
  return isSmall
    ? String(Number(value.toPrecision(digitCount))).replace("-", "−")
    : formatShort(value, digitCount);
}

/** Renders a formula with italic variables and small indices. */
export function renderMath(text: string) {
  const tokens = text.split(VARIABLE_OR_INDEX_PATTERN).map((token, index) => {
    return token && index % 3 ? createElement(index % 3 === 1 ? "i" : "small", {}, token) : token;
  });
  return createElement("span", { class: "math" }, ...tokens);
}

/** Renders a scalar, or an array in brackets. A vector is a column. */
export function renderValue(value: any, digitCount = 4, transposed = false): HTMLElement {
  if (!Array.isArray(value))
    return createElement("span", { class: "number" }, formatSignificant(value, digitCount));
  const rows: number[][] = value.map((row) => [row].flat());
  const displayedRows = transposed ? rows[0].map((_, j) => rows.map((row) => row[j])) : rows;
  const matrix = createElement(
    "span",
    { class: "matrix" },
    ...displayedRows.flat().map((element) => renderValue(element)),
  );
  matrix.style.setProperty("--columns", String(displayedRows[0].length));
  return matrix;
}
