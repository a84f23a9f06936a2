/** Defaults for the fields that links to the neurons lab omit. */

import type { Spec } from "../../api/types.ts";
import { CURVE_DATA_SETTINGS, createTowerLayers } from "./target-curve.ts";

export function applySigmoidDefaults(fields: Spec): Spec {
  return { optimizer: { type: "sgd" }, ...fields, kind: "surface", surface: { name: "sigmoid_neuron" } };
}

export function applyTowerDefaults(fields: Spec): Spec {
  const optimizer = { type: "adam", learning_rate: 0.03 };
  return {
    data: { name: "drawn", ...CURVE_DATA_SETTINGS },
    layers: createTowerLayers(12),
    optimizer,
    ...fields,
    kind: "network",
  };
}
