import { createLayerSpec, getByName } from "../../api/catalog.ts";
import type { CatalogEntry, Setup } from "../../api/types.ts";
import type { Control } from "../../controls/field.ts";
import { createInput, createSelect } from "../../controls/field.ts";
import { getKindSettings, mountForm } from "../../controls/form.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import type { Block, Layer } from "../../features/network-editor/layer-blocks.ts";
import {
  getBlockWidth,
  splitIntoBlocks,
  transformBlocks,
  withLayer,
  withWidth,
} from "../../features/network-editor/layer-blocks.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import { drawAutoencoder } from "./architecture-diagram.ts";
import { createHiddenBlock } from "./presets.ts";
import type { AutoencoderStore } from "./state.ts";

/**
 * The most blocks that the add button allows, because more would not fit in the panel. A spec from a link may
 * have more.
 */
const MAX_BLOCK_COUNT = 4;

/**
 * Whether the latent layer is a sigmoid, the only activation whose mean can be interpreted as a probability.
 */
export const supportsSparsity = (layers: Layer[]) => layers?.at(-1)?.type === "sigmoid";

/** Edits the encoder's layers, which the decoder mirrors. */
export function mountArchitectureForm(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const [removeButton, addButton] = root.querySelectorAll("button");

  function editBlocks(transform: (blocks: Block[]) => Block[]) {
    const spec = store.get("spec");
    const layers = transformBlocks(spec.layers, transform);
    actions.edit({ layers, weights: undefined, sparsity: supportsSparsity(layers) ? spec.sparsity : 0 });
  }
  removeButton.onclick = () => editBlocks((blocks) => blocks.toSpliced(-2, blocks.length > 1 ? 1 : 0));
  addButton.onclick = () =>
    editBlocks((blocks) => blocks.toSpliced(-1, 0, createHiddenBlock(store.get("spec").data)));

  store.watch(["spec"], ({ layers }) => {
    const { length } = splitIntoBlocks(layers).blocks;
    removeButton.disabled = length <= 1;
    addButton.disabled = length >= MAX_BLOCK_COUNT;
  });
  store.watch(["setup", "theme"], ({ spec, facts }: Setup) => {
    render((context, box) => drawAutoencoder(context, box, facts.widths, spec.tied));
    const capacityLabel = facts.code < facts.inputs ? t("Undercomplete") : t("Overcomplete");
    const count = t("{count} parameters", { count: facts.parameters.toLocaleString("en") });
    setText(queryRequired(root, ".summary"), `${capacityLabel} · ${count}`);
  });

  mountForm(root, store, (catalog) => {
    const { createField } = createSpecControls(store, actions);
    const settings = getKindSettings(catalog, "autoencoder");
    const output = createField(settings.output, "output", (output) =>
      actions.edit(output === "sigmoid" ? { output } : { output, loss: "squared" }),
    );
    return [createBlockRows(catalog.layers, editBlocks), output, createField(settings.tied)];
  });
}

type BlockEditor = (transform: (blocks: Block[]) => Block[]) => void;

/** Creates a row for each block, and rebuilds the rows when the block count changes. */
function createBlockRows(entries: CatalogEntry[], editBlocks: BlockEditor): Control {
  const element = createElement("div", { class: "fields", "data-control": "layers" });
  let rows: ReturnType<typeof createBlockRow>[] = [];
  return {
    element,
    show(spec) {
      const { blocks } = splitIntoBlocks(spec.layers);
      if (rows.length !== blocks.length) {
        rows = blocks.map((_, index) =>
          createBlockRow(entries, index, index === blocks.length - 1, editBlocks),
        );
        element.replaceChildren(...rows.map((row) => row.element));
      }
      for (const [index, row] of rows.entries()) row.show(blocks[index]);
    },
  };
}

function createBlockRow(
  entries: CatalogEntry[],
  index: number,
  isBottleneck: boolean,
  editBlocks: BlockEditor,
) {
  const activations = entries.filter(({ group }) => group === "activation");
  const types = activations.map(({ name }) => name);
  const [unitsSetting] = getByName(entries, "dense").settings;
  const editBlock = (transform: (block: Block) => Block) =>
    editBlocks((blocks) => blocks.with(index, transform(blocks[index])));

  const label = isBottleneck ? t("Latent size") : t("Units in layer {layer}", { layer: index + 1 });
  const about = isBottleneck
    ? t("The number of units in the latent layer (the bottleneck).")
    : unitsSetting.about;
  const slider = isBottleneck ? { min: 1, max: 1000, log: true } : undefined;
  const widthInput = createInput({ ...unitsSetting, label, about, slider }, (count: number) =>
    editBlock((block) => withWidth(block, count, Infinity)),
  );
  const activationSelect = createSelect(
    {
      label: isBottleneck ? t("Latent activation") : t("Activation of layer {layer}", { layer: index + 1 }),
      about: t("The nonlinearity applied to each hidden unit's weighted sum."),
    },
    [{ name: "", label: t("Linear") }, ...activations],
    (type) => {
      const layer = type ? createLayerSpec(getByName(activations, type)) : null;
      editBlock((block) => withWidth(withLayer(block, types, layer), getBlockWidth(block), Infinity));
    },
  );
  queryRequired(activationSelect.element, "label").classList.add("visually-hidden");

  return {
    element: createElement("div", { class: "block" }, widthInput.element, activationSelect.element),
    show(block: Block) {
      widthInput.show(getBlockWidth(block));
      activationSelect.show(block.find(({ type }) => types.includes(type))?.type ?? "");
    },
  };
}
