/** Builds each step's equations from the values in the server's trace. Nothing is computed here. */

import type { Spec } from "../../api/types.ts";
import { getQuantities } from "./notation.ts";
import type { Equation, Quantity, Trace } from "./types.ts";

type Parts = Equation["parts"];
type Formula = (a: Quantity, h: Quantity, settings: Spec) => Parts;

/** The formulas of g(a) and g′(a) for each activation. */
const ACTIVATION_FORMULAS: Record<string, [Formula, Formula]> = {
  linear: [(a) => [a], () => ["1"]],
  sigmoid: [(a) => ["σ(", a, ")"], (_, h) => [h, " × (1 − ", h, ")"]],
  tanh: [(a) => ["tanh(", a, ")"], (_, h) => ["1 − ", h, "²"]],
  relu: [(a) => ["max(0, ", a, ")"], (a) => ["𝟙(", a, " > 0)"]],
  leaky_relu: [
    (a, _, { slope }) => [`max(${slope} × `, a, ", ", a, ")"],
    (a, _, { slope }) => ["𝟙(", a, ` > 0) + ${slope} × 𝟙(`, a, " ≤ 0)"],
  ],
  elu: [
    (a, _, { alpha }) => ["max(0, ", a, `) + ${alpha} × (exp(min(0, `, a, ")) − 1)"],
    (a, h, { alpha }) => (a.value > 0 ? ["1"] : [h, ` + ${alpha}`]),
  ],
  gelu: [(a) => [a, " × Φ(", a, ")"], (a) => ["Φ(", a, ") + ", a, " × Φ′(", a, ")"]],
  sin: [(a) => ["sin(", a, ")"], (a) => ["cos(", a, ")"]],
};

const joinTerms = (row: number[], buildTerm: (index: number) => Parts): Parts =>
  row.flatMap((_, index) => [...(index ? [" + "] : []), ...buildTerm(index)]);

const createEquation = (result: Quantity, ...parts: Parts): Equation => ({ result, parts });

/**
 * Returns an equation builder for each phase. In each builder, `k` is the layer number, and `i` holds one
 * unit's index, or is empty for the whole layer.
 */
export function createEquationBuilders(trace: Trace) {
  const { layers, setup } = trace;
  const { getQuantity, y, L } = getQuantities(trace);
  const outputLayer = layers.length;

  function forward(k: number, ...i: number[]) {
    const { x, activation, settings } = layers[k - 1];
    const [a, h] = [getQuantity("a", k, ...i), getQuantity("h", k, ...i)];
    const weightedSum = i.length
      ? joinTerms(x, (j) => [getQuantity("W", k, ...i, j), " × ", getQuantity("h", k - 1, j)])
      : [getQuantity("W", k), " ", getQuantity("h", k - 1)];
    const activated =
      activation === "softmax"
        ? buildSoftmax(i)
        : (ACTIVATION_FORMULAS[activation]?.[0](a, h, settings) ?? ["g(", a, ")"]);
    const equations = [
      createEquation(a, ...weightedSum, " + ", getQuantity("b", k, ...i)),
      createEquation(h, ...activated),
    ];
    if (activation !== "softmax" || !i.length) return equations;
    // Softmax needs every pre-activation, so all probabilities appear in the last unit's step.
    const probabilities = layers[k - 1].a.map((_, j) =>
      createEquation(getQuantity("h", k, j), ...buildSoftmax([j])),
    );
    return [equations[0], ...(i[0] === probabilities.length - 1 ? probabilities : [])];
  }

  function buildSoftmax(i: number[]): Parts {
    if (!i.length) return ["softmax(", getQuantity("a", outputLayer), ")"];
    const buildExponential = (j: number) => ["exp(", getQuantity("a", outputLayer, j), ")"];
    return [...buildExponential(i[0]), " / (", ...joinTerms(setup.y, buildExponential), ")"];
  }

  function buildLossEquations() {
    const buildTerm: (i: number) => Parts = (i) => {
      const prediction = getQuantity("h", outputLayer, i);
      if (setup.loss === "squared") return ["(", prediction, " − ", y(i), ")²"];
      const negativeClassTerm =
        setup.output === "sigmoid" ? [" + (1 − ", y(i), ") × ln(1 − ", prediction, ")"] : [];
      return [y(i), " × ln(", prediction, ")", ...negativeClassTerm];
    };
    return [
      createEquation(L, setup.loss === "squared" ? "½ × (" : "−(", ...joinTerms(setup.y, buildTerm), ")"),
    ];
  }

  function backward(k: number, ...i: number[]) {
    const delta = getQuantity("delta", k, ...i);
    const gradients = i.length
      ? layers[k - 1].x.map((_, j) =>
          createEquation(getQuantity("dW", k, ...i, j), delta, " × ", getQuantity("h", k - 1, j)),
        )
      : [createEquation(getQuantity("dW", k), delta, " ", getQuantity("h", k - 1), "ᵀ")];
    return [...buildDeltaEquations(k, i), ...gradients, createEquation(getQuantity("db", k, ...i), delta)];
  }

  function buildDeltaEquations(k: number, i: number[]) {
    const layer = layers[k - 1];
    const [a, h, delta] = [
      getQuantity("a", k, ...i),
      getQuantity("h", k, ...i),
      getQuantity("delta", k, ...i),
    ];
    if (!layer.slope)
      return [
        createEquation(delta, ...(setup.loss === "squared" ? buildSoftmaxDelta(i) : buildOutputError(i))),
      ];
    const [dh, derivative] = [getQuantity("dh", k, ...i), getQuantity("slope", k, ...i)];
    const upstreamGradient = k === outputLayer ? buildOutputError(i) : buildUpstreamGradient(k + 1, i);
    if (!i.length)
      return [createEquation(dh, ...upstreamGradient), createEquation(delta, dh, " ⊙ ", derivative)];
    const derivativeParts = ACTIVATION_FORMULAS[layer.activation]?.[1](a, h, layer.settings) ?? [
      "g′(",
      a,
      ")",
    ];
    return [
      createEquation(dh, ...upstreamGradient),
      createEquation(derivative, ...derivativeParts),
      createEquation(delta, dh, " × ", derivative),
    ];
  }

  const buildOutputError = (i: number[]): Parts => [getQuantity("h", outputLayer, ...i), " − ", y(...i)];

  function buildUpstreamGradient(k: number, i: number[]): Parts {
    if (!i.length) return [getQuantity("W", k), "ᵀ", " ", getQuantity("delta", k)];
    return joinTerms(layers[k - 1].a, (j) => [
      getQuantity("W", k, j, ...i),
      " × ",
      getQuantity("delta", k, j),
    ]);
  }

  function buildSoftmaxDelta(i: number[]): Parts {
    const mean = joinTerms(setup.y, (j) => [
      getQuantity("h", outputLayer, j),
      " × (",
      ...buildOutputError([j]),
      ")",
    ]);
    return [
      getQuantity("h", outputLayer, ...i),
      i.length ? " × (" : " ⊙ (",
      ...buildOutputError(i),
      " − (",
      ...mean,
      "))",
    ];
  }

  return {
    example: () => [createEquation(getQuantity("h", 0)), createEquation(y())],
    forward,
    loss: buildLossEquations,
    backward,
  };
}
