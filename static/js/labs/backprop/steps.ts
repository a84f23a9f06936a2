/** Converts a trace to a walkthrough: its ordered steps, and the values known so far. */

import type { Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import { createEquationBuilders } from "./equations.ts";
import type { LayerTrace, Trace, Walkthrough, WalkthroughStep } from "./types.ts";

/**
 * Builds the walkthrough at a position. `solvedCount` is how many of the current step's equations the student
 * has answered.
 */
export function buildWalkthrough(
  trace: Trace,
  { by, step, practice }: Spec,
  solvedCount: number,
): Walkthrough {
  const steps = buildSteps(trace, by === "layer" && !practice);
  const currentIndex = Math.min(step ?? Infinity, steps.length - 1);
  const pendingEquations =
    practice && currentIndex > 0 && step != null ? steps[currentIndex].equations.slice(solvedCount) : [];
  const equations = steps.slice(0, currentIndex + 1).flatMap((walkthroughStep) => walkthroughStep.equations);
  const knownNames = new Set(
    equations.filter((equation) => !pendingEquations.includes(equation)).map(({ result }) => result.name),
  );
  return {
    steps,
    stepIndex: currentIndex,
    pendingEquation: pendingEquations[0],
    done: currentIndex === steps.length - 1 && !pendingEquations.length,
    isKnown: ({ name, arrayName = name }) => knownNames.has(name) || knownNames.has(arrayName),
  };
}

function buildSteps(trace: Trace, byLayer: boolean): WalkthroughStep[] {
  const builders = createEquationBuilders(trace);
  const outputLayer = trace.layers.length;

  const buildPass = (phase: "forward" | "backward"): WalkthroughStep[][] =>
    trace.layers.map((layerTrace, index) => {
      const layer = index + 1;
      const about = phase === "forward" ? describeForward(layerTrace) : describeBackward(trace, layer);
      if (byLayer)
        return [{ phase, layer, about, title: formatTitle(layer), equations: builders[phase](layer) }];
      return layerTrace.a.map((_, unit) => {
        return {
          phase,
          layer,
          unit,
          about,
          title: formatTitle(layer, unit),
          equations: builders[phase](layer, unit),
        };
      });
    });

  function formatTitle(layer: number, unit?: number) {
    if (unit === undefined) return layer === outputLayer ? t("Output layer") : t("Layer {layer}", { layer });
    const values = { layer, unit: unit + 1 };
    return layer === outputLayer ? t("Output {unit}", values) : t("Layer {layer}, unit {unit}", values);
  }

  const startDescription = t(
    "An input x and its target y. Step forward to compute the network's prediction.",
  );
  const lossDescription = t(
    "The loss measures how far the prediction is from the target. Now find what it depends on.",
  );
  return [
    {
      phase: "start",
      layer: 0,
      title: t("Training example"),
      about: startDescription,
      equations: builders.example(),
    },
    ...buildPass("forward").flat(),
    {
      phase: "loss",
      layer: outputLayer + 1,
      title: t("Loss"),
      about: lossDescription,
      equations: builders.loss(),
    },
    ...buildPass("backward").flat().reverse(),
  ];
}

function describeForward({ activation }: LayerTrace) {
  if (activation === "softmax") return t("Softmax takes all the logits, and turns them into probabilities.");
  if (activation === "linear")
    return t("Take the weighted sum of the inputs and add the bias. The activation is linear.");
  if (activation === "sigmoid")
    return t("Take the weighted sum of the inputs, add the bias, then apply σ(a) = 1 / (1 + exp(−a)).");
  return t("Take the weighted sum of the inputs, add the bias, then apply the activation function.");
}

function describeBackward({ layers, setup }: Trace, layer: number) {
  if (layer < layers.length) {
    return t(
      "Propagate the next layer's δ back through the weights, and multiply by the activation's derivative.",
    );
  }
  if (setup.loss === "cross_entropy")
    return t("With cross-entropy the output activation's derivative cancels, and δ is just the error.");
  return t("δ = ∂L/∂a starts from the error. A weight's gradient is δ times that weight's input.");
}
