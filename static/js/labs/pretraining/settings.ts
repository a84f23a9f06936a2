/** The sidebar: the architecture, and the settings of the unsupervised and supervised stages. */

import { selectByNames } from "../../api/catalog.ts";
import type { Catalog, Setting, SettingValue, Spec } from "../../api/types.ts";
import type { Control, Input } from "../../controls/field.ts";
import { createInput, createSelect } from "../../controls/field.ts";
import { getKindSettings, mountForm } from "../../controls/form.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions, View } from "../../run/actions.ts";
import type { PretrainingStore } from "./state.ts";

const DATASET_NAMES = ["digits", "mnist", "fashion"];
const ACTIVATIONS = ["sigmoid", "tanh", "relu"];

type FormContext = ReturnType<typeof createSpecControls> & {
  createPretrainingField(name: string): Control;
  catalog: Catalog;
  store: PretrainingStore;
  actions: Actions;
};

/** Creates a panel whose controls are built once the catalog has loaded. */
function createFormView(build: (formContext: FormContext) => Control[]): View {
  return (root, store, actions) =>
    mountForm(root, store, (catalog) => {
      const formContext = createSpecControls(store, actions);
      const createPretrainingField = (name: string) =>
        formContext.createField(getKindSettings(catalog, "pretraining")[name]);
      return build({ ...formContext, createPretrainingField, catalog, store, actions });
    });
}

function bindControl(
  path: string,
  { element, show }: Input,
  read: (spec: Spec) => SettingValue | undefined,
): Control {
  element.dataset.control = path;
  return { element, show: (spec) => show(read(spec)) };
}

/**
 * Reads the depth, width and activation from a spec. The form creates identical hidden layers; if a link has
 * different ones, the first layer's values are used.
 */
const getArchitecture = ({ layers }: Spec) => ({
  depth: layers.length / 2,
  units: layers[0].units,
  type: layers[1].type,
});

function createCountSetting(
  label: string,
  about: string,
  max: number,
  slider: { min: number; max: number; log: boolean },
): Setting {
  return { name: "count", label, about, type: "integer", default: 1, min: 1, max, slider };
}

const isLearningRate = ({ name }: Setting) => name === "learning_rate";

export const mountArchitectureForm = createFormView(({ catalog, store, actions }) => {
  function editArchitecture(change: Partial<ReturnType<typeof getArchitecture>>) {
    const { depth, units, type } = { ...getArchitecture(store.get("spec")), ...change };
    const layers = Array.from({ length: depth }, () => [{ type: "dense", units }, { type }]).flat();
    actions.edit({ layers, weights: undefined });
  }
  function selectDataset(name: string) {
    const resetFields = { weights: undefined, output: undefined, loss: undefined };
    actions.edit({ data: { name }, ...resetFields }, { restart: true });
  }

  const data = { label: t("Dataset"), about: t("What the network learns from.") };
  const activation = {
    label: t("Activation"),
    about: t("The nonlinearity applied to each layer's weighted sums."),
  };
  const depth = createCountSetting(
    t("Hidden layers"),
    t("Each one is pretrained in a stage of its own."),
    12,
    {
      ...{ min: 1, max: 8, log: false },
    },
  );
  const width = createCountSetting(t("Units"), t("How many outputs the layer has."), 256, {
    min: 4,
    max: 128,
    log: true,
  });
  return [
    bindControl(
      "data.name",
      createSelect(data, selectByNames(catalog.datasets, DATASET_NAMES), selectDataset),
      (spec) => spec.data.name,
    ),
    bindControl(
      "layers.depth",
      createInput(depth, (depth: number) => editArchitecture({ depth })),
      (spec) => getArchitecture(spec).depth,
    ),
    bindControl(
      "layers.units",
      createInput(width, (units) => editArchitecture({ units })),
      (spec) => getArchitecture(spec).units,
    ),
    bindControl(
      "layers.type",
      createSelect(activation, selectByNames(catalog.layers, ACTIVATIONS), (type) =>
        editArchitecture({ type }),
      ),
      (spec) => getArchitecture(spec).type,
    ),
  ];
});

export const mountUnsupervisedForm = createFormView(({ createPretrainingField, createChoice }) => {
  const heading = {
    label: t("Optimizer"),
    about: t("The optimizer that pretrains each layer as an autoencoder."),
  };
  const optimizer = createChoice("optimizers", "pretraining.optimizer", heading, ["learning_rate"]);
  return [
    createPretrainingField("pretraining.epochs"),
    optimizer.menu,
    optimizer.createSettingControls(isLearningRate),
  ];
});

export const mountSupervisedForm = createFormView(({ createPretrainingField, createChoice }) => {
  const heading = {
    label: t("Optimizer"),
    about: t("The optimizer that trains both networks on the labels."),
  };
  const optimizer = createChoice("optimizers", "optimizer", heading);
  const init = createChoice("inits", "init", {
    label: t("Initialization"),
    about: t("How the initial weights are sampled. Changing this restarts the run."),
  });
  const advancedControls = [
    createPretrainingField("output_epochs"),
    createPretrainingField("batch_size"),
    init.menu,
    init.createSettingControls(),
    createPretrainingField("seed"),
  ];
  const details = createElement("details", {}, createElement("summary", {}, t("Initialization and more")));
  return [
    optimizer.menu,
    optimizer.createSettingControls(isLearningRate),
    createPretrainingField("head_start"),
    groupControls([groupControls(advancedControls)], details),
  ];
});
