import { createLayerSpec } from "../../api/catalog.ts";
import type { CatalogEntry, Setting } from "../../api/types.ts";
import type { Control } from "../../controls/field.ts";
import { createSelect } from "../../controls/field.ts";
import { createFormula } from "../../controls/formula.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { createNetworkEdits, getLayerEntry } from "./edits.ts";
import type { Block } from "./layer-blocks.ts";
import { getBlockWidth, splitIntoBlocks } from "./layer-blocks.ts";
import { openPopoverBeside } from "./popover-position.ts";
import type { NetworkEditorStore } from "./state.ts";

export function getWidthSetting(store: NetworkEditorStore): Setting {
  const about = t("How many units the layer has. Type any number; changing it starts the run again.");
  return { ...getLayerEntry(store, "dense").settings[0], about };
}

/** Popover with one hidden layer's settings. It is open while the store has an `editedLayer`. */
export function mountLayerForm(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const popover = queryRequired(root, ".layer-form");
  let form: Control | undefined;

  const close = () => popover.togglePopover(false);
  popover.addEventListener("beforetoggle", ({ newState }) => {
    if (newState === "closed") store.set({ editedLayer: null });
  });
  queryRequired(popover, ".close").onclick = close;
  const edits = createNetworkEdits(store, actions);
  const commands = [
    ["apply-to-all", edits.applyToAll],
    ["duplicate", edits.duplicate],
    ["remove", edits.remove],
  ] as const;
  for (const [name, applyEdit] of commands) {
    queryRequired(popover, `button[name=${name}]`).onclick = () => {
      applyEdit(store.get("editedLayer") as number);
      close();
    };
  }

  store.watch(["editedLayer", "spec"], (index, spec) => {
    const block = index !== null && splitIntoBlocks(spec.layers).blocks[index];
    if (!block) return close();
    form ??= groupControls(createLayerControls(store, actions), queryRequired(popover, ".fields"));
    form.show(toFormValues(block, getActivationEntries(store)));
  });
  store.watch(["editedLayer"], (index) => {
    if (index === null) return;
    const anchor = root.querySelectorAll(".layer-summary")[index];
    if (!anchor) return;
    queryRequired(popover, "h3").textContent = popover.ariaLabel = t("Layer {layer}", { layer: index + 1 });
    openPopoverBeside(popover, anchor, root);
  });
}

function getActivationEntries(store: NetworkEditorStore): CatalogEntry[] {
  return store.get("catalog").layers.filter(({ group }: CatalogEntry) => group === "activation");
}

/** Converts a block to the values that the form's controls read. */
function toFormValues(block: Block, activations: CatalogEntry[]) {
  const activation = block.find(({ type }) => activations.some(({ name }) => name === type));
  const dropout = block.find(({ type }) => type === "dropout");
  return {
    width: getBlockWidth(block),
    activation: activation ?? { type: "linear" },
    batch_norm: block.some(({ type }) => type === "batch_norm"),
    dropout: dropout?.rate ?? 0,
  };
}

function createLayerControls(store: NetworkEditorStore, actions: Actions): Control[] {
  const { createField, createEntryControls } = createSpecControls(store, actions);
  const { resize, replace } = createNetworkEdits(store, actions);
  const getLayerIndex = () => store.get("editedLayer") as number;
  const activations = getActivationEntries(store);
  const types = activations.map(({ name }) => name);
  const linear = {
    name: "linear",
    label: t("None (linear)"),
    about: t("With no activation the layer is linear, and cannot form a curved decision boundary."),
    group: "activation",
    formula: [],
    settings: [],
  };

  const activationSelect = createSelect(
    { label: t("Activation"), about: t("The function that each unit applies to its weighted sum.") },
    [...activations, linear],
    (type) =>
      replace(getLayerIndex(), types, type === "linear" ? null : createLayerSpec(getLayerEntry(store, type))),
  );
  activationSelect.element.dataset.part = "activation";
  const activationSettings = createEntryControls([...activations, linear], "activation.type", (entry) => [
    createStaticControl(createElement("p", { class: "note" }, entry.about)),
    ...(entry === linear ? [] : [createStaticControl(createFormula("layers", entry))]),
    ...entry.settings.map((setting) =>
      createField(setting, `activation.${setting.name}`, (value) => {
        const { activation } = toFormValues(
          splitIntoBlocks(store.get("spec").layers).blocks[getLayerIndex()],
          activations,
        );
        replace(getLayerIndex(), types, { ...activation, [setting.name]: value });
      }),
    ),
  ]);

  const [batchNorm, dropout] = [getLayerEntry(store, "batch_norm"), getLayerEntry(store, "dropout")];
  const { label, about } = dropout;
  return [
    createField(getWidthSetting(store), "width", (width: number) => resize(getLayerIndex(), () => width)),
    { element: activationSelect.element, show: ({ activation }) => activationSelect.show(activation.type) },
    activationSettings,
    createField({ ...batchNorm, type: "boolean", default: false }, "batch_norm", (isEnabled) =>
      replace(getLayerIndex(), ["batch_norm"], isEnabled ? { type: "batch_norm" } : null),
    ),
    createConditionalFormula(batchNorm),
    createField({ ...dropout.settings[0], label, about }, "dropout", (rate) =>
      replace(getLayerIndex(), ["dropout"], rate ? { type: "dropout", rate } : null),
    ),
    createConditionalFormula(dropout),
  ];
}

function createStaticControl(element: HTMLElement): Control {
  return { element, show() {} };
}

function createConditionalFormula(entry: CatalogEntry): Control {
  const element = createFormula("layers", entry);
  return { element, show: (formValues) => element.toggleAttribute("hidden", !formValues[entry.name]) };
}
