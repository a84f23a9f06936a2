/** The recurrent lab's default configuration, and the controls for its task and layer. */

import type { Catalog, CatalogEntry, Setting, SettingValue, Spec } from "../../api/types.ts";
import type { Control } from "../../controls/field.ts";
import { createInput } from "../../controls/field.ts";
import { createFormula } from "../../controls/formula.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import type { Actions } from "../../run/actions.ts";
import {
  createRecurrentLayer,
  filterRecurrentEntries,
  findRecurrentLayerIndex,
  withRecurrentField,
} from "./layers.ts";
import type { RecurrentStore } from "./state.ts";

const TASK_SETTINGS = ["length", "distraction"];

/** Applies defaults for the fields that the URL omits. */
export function applyRecurrentDefaults(fields: Spec): Spec {
  return {
    data: { name: "first_bit" },
    layers: [createRecurrentLayer("lstm")],
    optimizer: { type: "adam", learning_rate: 0.003 },
    init: { type: "uniform", scale: 0.25, bias: 0.1 },
    batch_size: 32,
    ...fields,
    kind: "network",
  };
}

export function mountTaskSettings(root: HTMLElement, store: RecurrentStore, actions: Actions) {
  const { createField, createEntryControls } = createSpecControls(store, actions);
  let form: Control | undefined;
  store.watch(["spec", "catalog"], (spec, { datasets }) => {
    form ??= groupControls(
      [
        createEntryControls(datasets, "data.name", ({ settings }) =>
          settings
            .filter(({ name }) => TASK_SETTINGS.includes(name))
            .map((setting) => createField(setting, `data.${setting.name}`)),
        ),
      ],
      root,
    );
    form.show(spec);
  });
}

export function mountLayerSettings(root: HTMLElement, store: RecurrentStore, actions: Actions) {
  const tabs = queryRequired(root, ".tabs");
  const fields = root.appendChild(createElement("div", { class: "fields" }));
  let form = { type: "", control: groupControls([]) };

  const setField = (name: string, value: SettingValue) =>
    actions.edit(withRecurrentField(store.get("spec"), store.get("catalog").layers, name, value));

  /** The control's `show` takes the layer, not the whole spec. */
  function createField(setting: Setting): Control {
    const { element, show } = createInput(setting, (value) => setField(setting.name, value));
    element.dataset.control = `layers.${setting.name}`;
    return { element, show: (layer) => show(layer[setting.name] ?? setting.default) };
  }

  function createLayerForm(entry: CatalogEntry) {
    const element = createFormula("layers", entry);
    element.dataset.control = "layers.type";
    const sortedSettings = entry.settings.toSorted((a, b) => +(b.name === "units") - +(a.name === "units"));
    return groupControls([{ element, show() {} }, ...sortedSettings.map(createField)], fields);
  }

  store.watch(["catalog"], ({ layers }: Catalog) => {
    for (const { name, label, about } of filterRecurrentEntries(layers))
      tabs.append(
        createElement(
          "button",
          { type: "button", value: name, "data-tip": about, onclick: () => setField("type", name) },
          label,
        ),
      );
  });
  store.watch(["spec", "catalog"], (spec, { layers }: Catalog) => {
    const currentLayer = spec.layers[findRecurrentLayerIndex(spec, layers)] ?? {};
    markSelected(tabs.querySelectorAll("button"), currentLayer.type);
    if (currentLayer.type !== form.type) {
      const entry = layers.find(({ name }) => name === currentLayer.type);
      fields.replaceChildren();
      form = { type: currentLayer.type, control: entry ? createLayerForm(entry) : groupControls([]) };
    }
    form.control.show(currentLayer);
  });
}
