import { getByName } from "../../api/catalog.ts";
import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { Catalog, CatalogEntry, Spec } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { getAtPath } from "../../controls/spec-binding.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { mountLayerTable } from "./layer-table.ts";
import { getSiblingPath, spliceLayers } from "./layer-tree.ts";
import { createLayer, NETWORK_PRESETS } from "./presets.ts";
import type { ImagesStore } from "./state.ts";

const EXCLUDED_LAYER_TYPES = ["rnn", "lstm", "flatten"];

/**
 * Edits a draft of the layers, whose shapes the server computes. A valid draft is applied to the run. An
 * invalid one stays in the editor, and the run keeps its last valid layers.
 */
export function mountLayerEditor(root: HTMLElement, store: ImagesStore, actions: Actions) {
  const layerToolbar = queryRequired(root, ".layer-settings");
  const [presetSelect, addLayerSelect] = ["start", "add"].map((name) =>
    queryRequired(root, `[name=${name}]`, HTMLSelectElement),
  );
  const [moveUpButton, moveDownButton, removeButton] = ["move-up", "move-down", "remove"].map((name) =>
    queryRequired(layerToolbar, `[name=${name}]`, HTMLButtonElement),
  );
  let layers: Spec[] = [];
  /** The draft that the run has not yet acknowledged. */
  let pendingDraft: Spec[] | null = null;
  let syncedKey = "";
  let form = { key: "", show: (_: Spec) => {} };
  const getSelectedPath = (): string => store.get("selectedLayer");

  /** @returns whether `draft` is valid and still the latest */
  async function validateDraft(draft: Spec[]): Promise<boolean> {
    layers = draft;
    try {
      const summary = await requestJson("POST", "/shapes", { data: store.get("spec").data, layers });
      if (draft !== layers) return false;
      store.set({ draft: { layers, summary } });
      return !summary.misfit;
    } catch (error) {
      if (draft === layers) layers = store.get("draft")?.layers ?? [];
      store.set({ error: { title: t("That change was not made."), text: getErrorMessage(error) } });
      return false;
    }
  }

  async function submitDraft(draft: Spec[], path = getSelectedPath()) {
    store.set({ selectedLayer: path });
    if (!(await validateDraft(draft))) return;
    [pendingDraft, syncedKey] = [draft, ""];
    actions.edit({ layers: draft, weights: undefined, silenced: undefined });
  }

  function moveLayer(offset: number) {
    const [layer, path] = [getAtPath(layers, getSelectedPath()), getSiblingPath(getSelectedPath(), offset)];
    submitDraft(spliceLayers(spliceLayers(layers, getSelectedPath(), 1), path, 0, layer), path);
  }

  function createLayerForm({ label, about, settings }: CatalogEntry) {
    const inputs = settings.map((setting) =>
      createInput({ ...setting, slider: undefined }, (value) =>
        submitDraft(
          spliceLayers(layers, getSelectedPath(), 1, {
            ...getAtPath(layers, getSelectedPath()),
            [setting.name]: value,
          }),
        ),
      ),
    );
    setText(queryRequired(layerToolbar, "strong"), label);
    queryRequired(layerToolbar, "strong").dataset.tip = about;
    queryRequired(layerToolbar, ".fields").replaceChildren(...inputs.map(({ element }) => element));
    return (layer: Spec) => {
      for (const [index, { name, default: defaultValue }] of settings.entries())
        inputs[index].show(layer[name] ?? defaultValue);
    };
  }

  moveUpButton.onclick = () => moveLayer(-1);
  moveDownButton.onclick = () => moveLayer(1);
  removeButton.onclick = () => submitDraft(spliceLayers(layers, getSelectedPath(), 1), "");
  presetSelect.append(...NETWORK_PRESETS.map(({ label }) => createElement("option", {}, label)));
  presetSelect.onchange = () => {
    submitDraft(NETWORK_PRESETS[presetSelect.selectedIndex - 1].layers(store.get("spec").data), "");
    presetSelect.selectedIndex = 0;
  };
  addLayerSelect.onchange = () => {
    const path = getAtPath(layers, getSelectedPath())
      ? getSiblingPath(getSelectedPath(), 1)
      : String(layers.length);
    const { summary } = store.get("draft");
    const shape = summary.layers[getSiblingPath(path, -1)]?.shape ?? summary.input;
    submitDraft(spliceLayers(layers, path, 0, createLayer(addLayerSelect.value, shape)), path);
    addLayerSelect.selectedIndex = 0;
  };

  store.set({ selectedLayer: "" });
  store.watch(["catalog"], (catalog: Catalog) => {
    const availableLayers = catalog.layers.filter(({ name }) => !EXCLUDED_LAYER_TYPES.includes(name));
    const sortedEntries = availableLayers.toSorted(
      (a, b) => +(a.group === "activation") - +(b.group === "activation"),
    );
    addLayerSelect.append(
      ...sortedEntries.map(({ name, label, about }) =>
        createElement("option", { value: name, title: about }, label),
      ),
    );
  });
  store.watch(["spec", "isSynced"], (spec, isSynced) => {
    const specKey = JSON.stringify([spec.data, spec.layers]);
    if (!isSynced || specKey === syncedKey) return;
    const hasNewerDraft = pendingDraft && pendingDraft !== layers; // The user made further edits in the meantime.
    [pendingDraft, syncedKey] = [null, specKey];
    if (!hasNewerDraft) validateDraft(spec.layers);
  });
  store.watch(["draft", "selectedLayer", "catalog"], (draft, path, catalog) => {
    const layer = getAtPath(draft.layers, path);
    layerToolbar.hidden = !layer;
    if (!layer) return;
    const key = `${path} ${layer.type}`;
    if (key !== form.key) form = { key, show: createLayerForm(getByName(catalog.layers, layer.type)) };
    form.show(layer);
    moveUpButton.disabled = !getAtPath(draft.layers, getSiblingPath(path, -1));
    moveDownButton.disabled = !getAtPath(draft.layers, getSiblingPath(path, 1));
  });
  mountLayerTable(root, store);
}
