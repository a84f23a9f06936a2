import { getByName } from "../../api/catalog.ts";
import type { CatalogEntry } from "../../api/types.ts";
import type { Actions } from "../../run/actions.ts";
import type { Block, Layer } from "./layer-blocks.ts";
import {
  DEFAULT_BLOCK,
  getBlockWidth,
  haveSameWeightShapes,
  transformBlocks,
  withLayer,
  withWidth,
} from "./layer-blocks.ts";
import type { NetworkEditorStore } from "./state.ts";

/** Returns the catalog entry of a layer type. */
export function getLayerEntry(store: NetworkEditorStore, type: string): CatalogEntry {
  return getByName(store.get("catalog").layers, type);
}

/** Returns the edits that the panel can make to the network's architecture. */
export function createNetworkEdits(store: NetworkEditorStore, actions: Actions) {
  const getMaxUnits = () => getLayerEntry(store, "dense").settings[0].max ?? Infinity;

  function editBlocks(transform: (blocks: Block[]) => Block[]) {
    const spec = store.get("spec");
    const layers = transformBlocks(spec.layers, transform);
    const weights = haveSameWeightShapes(layers, spec.layers) ? spec.weights : undefined;
    actions.edit({ layers, weights, silenced: undefined });
  }

  function editBlock(index: number, transform: (block: Block) => Block) {
    editBlocks((blocks) =>
      blocks.map((block, blockIndex) => (blockIndex === index ? transform(block) : block)),
    );
  }

  return {
    /**
     * Duplicates a layer.
     * @param index −1 for the last layer
     */
    duplicate: (index: number) =>
      editBlocks((blocks) =>
        blocks.toSpliced(index < 0 ? blocks.length : index, 0, blocks.at(index) ?? DEFAULT_BLOCK),
      ),
    /** @param index −1 for the last layer */
    remove: (index: number) => editBlocks((blocks) => blocks.toSpliced(index, 1)),
    resize: (index: number, transform: (width: number) => number) =>
      editBlock(index, (block) =>
        withWidth(block, Math.max(1, transform(getBlockWidth(block))), getMaxUnits()),
      ),
    replace: (index: number, types: string[], layer: Layer | null) =>
      editBlock(index, (block) =>
        withWidth(withLayer(block, types, layer), getBlockWidth(block), getMaxUnits()),
      ),
    /** Copies this layer's settings, except its width, to every layer. */
    applyToAll: (index: number) =>
      editBlocks((blocks) =>
        blocks.map((block) => withWidth(blocks[index], getBlockWidth(block), getMaxUnits())),
      ),
    toggleInput(name: string) {
      const { data } = store.get("spec");
      const enabledInputs = new Set(data.inputs);
      if (!enabledInputs.delete(name)) enabledInputs.add(name);
      const inputs = store
        .get("inputs")
        .info.names.filter((inputName: string) => enabledInputs.has(inputName));
      actions.edit({ data: { ...data, inputs }, weights: undefined });
    },
  };
}
