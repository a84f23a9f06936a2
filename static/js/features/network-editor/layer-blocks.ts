/**
 * Groups a spec's flat layer list into blocks: each dense layer with the layers that follow it.
 * An edit changes only its own entry, so any order or combination of layers in a spec is preserved.
 */

import type { Spec } from "../../api/types.ts";

export type Layer = Spec & { type: string };
/** A dense layer and the layers up to the next dense layer. */
export type Block = Layer[];

export const DEFAULT_BLOCK: Block = [{ type: "dense", units: 4 }, { type: "tanh" }];

/** Returns the layers before the first dense layer, and the blocks. */
export function splitIntoBlocks(layers: Layer[]) {
  const groups: Layer[][] = [[]];
  for (const layer of layers) {
    if (layer.type === "dense") groups.push([]);
    groups[groups.length - 1].push(layer);
  }
  const [leadingLayers, ...blocks] = groups;
  return { leadingLayers, blocks };
}

/** Returns the number of pre-activations per unit: 1, except with maxout. */
export function getPieceCount(block: Block) {
  return block.reduce((product, { pieces = 1 }) => product * pieces, 1);
}

/** Returns the block's output size. */
export function getBlockWidth(block: Block) {
  return block[0].units / getPieceCount(block);
}

/** @param maxUnits upper limit on the dense layer's `units` */
export function withWidth(block: Block, width: number, maxUnits: number): Block {
  const [dense, ...rest] = block;
  const pieces = getPieceCount(block);
  return [{ ...dense, units: pieces * Math.min(width, Math.floor(maxUnits / pieces)) }, ...rest];
}

/**
 * Replaces the block's first layer whose type is in `types`, or removes it if `layer` is null. If none
 * matches, inserts `layer` in the standard order: dense, batch norm, activation, dropout.
 */
export function withLayer(block: Block, types: string[], layer: Layer | null): Block {
  const existingIndex = block.findIndex(({ type }) => types.includes(type));
  if (existingIndex >= 0) return block.toSpliced(existingIndex, 1, ...(layer ? [layer] : []));
  if (!layer) return block;
  if (layer.type === "dropout") return [...block, layer];
  return block.toSpliced(block[1]?.type === "batch_norm" ? 2 : 1, 0, layer);
}

/** Whether explicit initial weights for one layer list also fit the other. */
export function haveSameWeightShapes(first: Layer[], second: Layer[]) {
  const getSignature = (layers: Layer[]) =>
    layers.map(({ type, units, pieces }) => [units, pieces, type === "batch_norm"]).join(";");
  return getSignature(first) === getSignature(second);
}

/** Applies `transform` to the blocks of `layers`, and keeps the layers that precede the first block. */
export function transformBlocks(layers: Layer[], transform: (blocks: Block[]) => Block[]): Layer[] {
  const { leadingLayers, blocks } = splitIntoBlocks(layers);
  return [...leadingLayers, ...transform(blocks).flat()];
}
