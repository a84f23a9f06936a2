/**
 * Sweep parameters that apply to all hidden layers. Values that differ between layers are shown as a list:
 * "8-4".
 */

import { createLayerSpec, getByName, selectByNames } from "../../api/catalog.ts";
import type { CatalogEntry, Setting, SettingValue, Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import type { Block } from "../network-editor/layer-blocks.ts";
import {
  DEFAULT_BLOCK,
  getBlockWidth,
  haveSameWeightShapes,
  splitIntoBlocks,
  withLayer,
  withWidth,
} from "../network-editor/layer-blocks.ts";
import type { SweepParameter } from "./parameters.ts";
import { createSettingParameter, formatParameterValue } from "./parameters.ts";

/** @param entries the catalog's layer entries */
export function createDenseParameters(entries: CatalogEntry[], specs: Spec[]): SweepParameter[] {
  const activations = entries.filter(({ group }) => group === "activation");
  const usedActivations = activations.filter(({ name }) =>
    specs.some(({ layers }) => layers.some(({ type }: Spec) => type === name)),
  );
  const [dropout, batchNorm] = selectByNames(entries, ["dropout", "batch_norm"]);
  return [
    createWidthParameter(),
    createDepthParameter(),
    createActivationParameter(activations),
    ...usedActivations.flatMap((entry) =>
      entry.settings.map((setting) => createLayerSettingParameter(entry.name, setting)),
    ),
    {
      ...createSettingParameter(dropout.settings[0], "layers.dropout"),
      values: [0, 0.05, 0.1, 0.2, 0.3, 0.5],
      ...createBlockAccessors(
        (block) => findLayer(block, "dropout")?.rate ?? 0,
        (block, rate) => withLayer(block, ["dropout"], rate ? { type: "dropout", rate } : null),
      ),
    },
    {
      ...createSettingParameter({ ...batchNorm, type: "boolean", default: false }, "layers.batch_norm"),
      ...createBlockAccessors(
        (block) => Boolean(findLayer(block, "batch_norm")),
        (block, isEnabled) => withLayer(block, ["batch_norm"], isEnabled ? { type: "batch_norm" } : null),
      ),
    },
  ];
}

function createWidthParameter(): SweepParameter {
  return {
    ...{ id: "layers.width", label: t("Width"), about: t("How many units each hidden layer has.") },
    ...{ values: [1, 2, 3, 4, 6, 8, 12, 16], isNumeric: true },
    ...createBlockAccessors(getBlockWidth, (block, units) => withWidth(block, Number(units), Infinity)),
  };
}

function createDepthParameter(): SweepParameter {
  return {
    ...{ id: "layers.depth", label: t("Depth"), about: t("How many hidden layers there are.") },
    ...{ values: [1, 2, 3, 4, 5, 6], isNumeric: true, name: formatParameterValue },
    read: (spec) => splitIntoBlocks(spec.layers).blocks.length,
    write: (spec, length) =>
      withBlocks(spec, (blocks) =>
        // The cap only bounds the allocation. The server's limit is much lower, and its error states it.
        Array.from(
          { length: Math.min(Number(length), 1000) },
          (_, index) => blocks[index] ?? blocks.at(-1) ?? DEFAULT_BLOCK,
        ),
      ),
  };
}

function createActivationParameter(entries: CatalogEntry[]): SweepParameter {
  const types = entries.map(({ name }) => name);
  return {
    ...{ id: "layers.activation", label: t("Activation"), values: types, isNumeric: false },
    about: t("The nonlinearity applied to each hidden unit's weighted sum."),
    ...createBlockAccessors(
      (block) => block.find(({ type }) => types.includes(type))?.type ?? "linear",
      (block, value) => {
        const type = String(value);
        const layer = types.includes(type) ? createLayerSpec(getByName(entries, type)) : null;
        return restoreWidth(block, withLayer(block, types, layer));
      },
      (type) => entries[types.indexOf(String(type))]?.label ?? formatParameterValue(type),
    ),
  };
}

function createLayerSettingParameter(type: string, setting: Setting): SweepParameter {
  return {
    ...createSettingParameter(setting, `layers.${type}.${setting.name}`),
    ...createBlockAccessors(
      (block) => findLayer(block, type)?.[setting.name],
      (block, value) =>
        restoreWidth(
          block,
          block.map((layer) => (layer.type === type ? { ...layer, [setting.name]: value } : layer)),
        ),
    ),
  };
}

function createBlockAccessors(
  read: (block: Block) => SettingValue | undefined,
  write: (block: Block, value: SettingValue) => Block,
  name: SweepParameter["name"] = formatParameterValue,
): Pick<SweepParameter, "read" | "write" | "name"> {
  return {
    read(spec) {
      const values = splitIntoBlocks(spec.layers)
        .blocks.map(read)
        .filter((value) => value !== undefined);
      return new Set(values).size > 1 ? values : values[0];
    },
    write: (spec, value) => withBlocks(spec, (blocks) => blocks.map((block) => write(block, value))),
    name: (value) => [value].flat().map(name).join("-"),
  };
}

function withBlocks(spec: Spec, transform: (blocks: Block[]) => Block[]): Spec {
  const { leadingLayers, blocks } = splitIntoBlocks(spec.layers);
  const layers = [...leadingLayers, ...transform(blocks).flat()];
  return haveSameWeightShapes(layers, spec.layers)
    ? { ...spec, layers }
    : { ...spec, layers, weights: undefined, silenced: undefined };
}

/** Gives `block` the width of `oldBlock`. Maxout needs several pre-activations per unit. */
function restoreWidth(oldBlock: Block, block: Block) {
  return withWidth(block, getBlockWidth(oldBlock), Infinity);
}

function findLayer(block: Block, type: string) {
  return block.find((layer) => layer.type === type);
}
