/**
 * Sweep parameters of an encoder. The bottleneck layer has separate parameters, and the standard layer
 * parameters apply to the layers before it.
 */

import type { CatalogEntry, Spec } from "../../api/types.ts";
import { createDenseParameters } from "../../features/compare/layer-parameters.ts";
import type { SweepParameter } from "../../features/compare/parameters.ts";
import type { Block } from "../../features/network-editor/layer-blocks.ts";
import { splitIntoBlocks } from "../../features/network-editor/layer-blocks.ts";
import { t } from "../../lib/i18n.ts";
import { createHiddenBlock } from "./presets.ts";

const BOTTLENECK_OVERRIDES: Record<string, Partial<SweepParameter>> = {
  "layers.width": {
    ...{
      id: "layers.code",
      label: t("Latent size"),
      about: t("The number of units in the latent layer (the bottleneck)."),
    },
    values: [1, 2, 4, 8, 16, 32, 64, 128],
  },
  "layers.activation": { id: "layers.code.activation", label: t("Latent activation") },
};
const HIDDEN_LAYER_SWEEP_VALUES: Record<string, number[]> = {
  "layers.width": [4, 8, 16, 32, 64, 128],
  "layers.depth": [0, 1, 2, 3],
};

/** Returns the encoder's sweep parameters. `entries` is the catalog's list of layers. */
export function createEncoderParameters(entries: CatalogEntry[], specs: Spec[]): SweepParameter[] {
  const bottleneckParameters = createRangeParameters(entries, specs, (blocks) => [
    blocks.length - 1,
    blocks.length,
  ]);
  const hiddenParameters = createRangeParameters(entries, specs, (blocks) => [0, blocks.length - 1]);
  return [
    ...bottleneckParameters
      .filter(({ id }) => id in BOTTLENECK_OVERRIDES)
      .map((parameter) => ({ ...parameter, ...BOTTLENECK_OVERRIDES[parameter.id] })),
    ...hiddenParameters
      .filter(({ read }) => specs.some((spec) => read(spec) !== undefined))
      .map((parameter) => ({
        ...parameter,
        values: HIDDEN_LAYER_SWEEP_VALUES[parameter.id] ?? parameter.values,
      })),
  ];
}

/**
 * Returns the standard layer parameters, restricted to a range of blocks.
 * @param getRange returns [start, end), as block indices
 */
function createRangeParameters(
  entries: CatalogEntry[],
  specs: Spec[],
  getRange: (blocks: Block[]) => number[],
): SweepParameter[] {
  function sliceSpec(spec: Spec) {
    const { blocks } = splitIntoBlocks(spec.layers);
    return { ...spec, layers: blocks.slice(...getRange(blocks)).flat() };
  }
  return createDenseParameters(entries, specs.map(sliceSpec)).map((parameter) => ({
    ...parameter,
    read: (spec) => parameter.read(sliceSpec(spec)),
    write(spec, value) {
      const { leadingLayers, blocks } = splitIntoBlocks(spec.layers);
      const [from, to] = getRange(blocks);
      const isFirstHiddenLayer = from === to && parameter.id === "layers.depth";
      const updated = parameter.write(
        isFirstHiddenLayer ? { ...spec, layers: createHiddenBlock(spec.data) } : sliceSpec(spec),
        value,
      );
      return {
        ...updated,
        layers: [...leadingLayers, ...blocks.toSpliced(from, to - from, updated.layers).flat()],
      };
    },
  }));
}
