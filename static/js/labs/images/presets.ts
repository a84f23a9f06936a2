/** Preset configurations of the images lab. */

import type { Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";

const [RELU, POOL] = [{ type: "relu" }, { type: "max_pool", size: 2, stride: 2 }];

const createConvLayer = (filters: number, size: number, padding = 0) => ({
  type: "conv",
  filters,
  size,
  padding,
});

/** Two 5×5 convolutions do not fit an 8×8 image, so the digits dataset uses 3×3 kernels. */
export function createSmallCnn(data: Spec) {
  return data.name === "digits"
    ? [createConvLayer(8, 3, 1), RELU, POOL, createConvLayer(16, 3, 1), RELU, POOL]
    : [createConvLayer(8, 5), RELU, POOL, createConvLayer(16, 5), RELU, POOL];
}

export const NETWORK_PRESETS: { label: string; layers(data: Spec): Spec[] }[] = [
  { label: t("Small CNN"), layers: createSmallCnn },
  { label: t("Dense network"), layers: () => [{ type: "dense", units: 128 }, RELU] },
  { label: t("No hidden layer"), layers: () => [] },
  {
    label: t("Residual CNN"),
    layers: () => [createConvLayer(8, 3, 1), RELU, POOL, createLayer("residual", [8, 1, 1]), RELU, POOL],
  },
];

/** Creates a layer of `type` that is compatible with the given input shape. */
export function createLayer(type: string, [width, ...spatialDimensions]: number[]): Spec {
  const createShapePreservingLayer = (size: number) =>
    spatialDimensions.length ? createConvLayer(width, size, (size - 1) / 2) : { type: "dense", units: width };
  if (type === "conv") return createConvLayer(8, 3, 1);
  if (type === "dense") return { type, units: 32 };
  if (type === "residual")
    return { type, layers: [createShapePreservingLayer(3), RELU, createShapePreservingLayer(3)] };
  if (type === "branches")
    return { type, branches: [[createShapePreservingLayer(1)], [createShapePreservingLayer(3)]] };
  return { type };
}

/** Applies defaults for the fields that the URL omits. */
export function applyImageDefaults({ data = { name: "mnist" }, ...fields }: Spec): Spec {
  const optimizer = { type: "adam", learning_rate: 0.003 };
  return { layers: createSmallCnn(data ?? {}), optimizer, batch_size: 32, ...fields, data, kind: "network" };
}
