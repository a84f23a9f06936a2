import type { Catalog, Spec } from "../../api/types.ts";
import { createSelect } from "../../controls/field.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createNumberInput, setInputValue } from "./number-input.ts";
import type { BackpropStore } from "./state.ts";
import type { BackpropActions, Trace } from "./types.ts";

/** The valid pairs of output activation and loss. */
const OUTPUT_LOSS_PAIRS = [
  { name: "linear squared", label: t("Linear, squared") },
  { name: "sigmoid squared", label: t("Sigmoid, squared") },
  { name: "tanh squared", label: t("tanh, squared") },
  { name: "softmax squared", label: t("Softmax, squared") },
  { name: "sigmoid cross_entropy", label: t("Sigmoid, cross-entropy") },
  { name: "softmax cross_entropy", label: t("Softmax, cross-entropy") },
];

/** Mounts the controls for the preset, the example and the architecture. */
export function mountConfigForm(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const presetButtons = [...queryRequired(root, ".presets").querySelectorAll("button")];
  for (const button of presetButtons) button.onclick = () => actions.edit(() => ({ preset: button.value }));

  const shapeInput = queryRequired(root, "#shape", HTMLInputElement);
  shapeInput.oninput = () => shapeInput.setCustomValidity("");
  shapeInput.onchange = () => {
    const widths = (shapeInput.value.normalize("NFKC").match(/\d+/g) ?? []).map(Number);
    const isValid =
      widths.length >= 2 && widths.length <= 10 && widths.every((units) => units >= 1 && units <= 10);
    if (isValid) return actions.edit((trace) => reshapeNetwork(trace, widths));
    shapeInput.setCustomValidity(t("Enter 2 to 10 layers of 1 to 10 units, such as 2-3-1."));
    shapeInput.reportValidity();
  };

  const about = t("The output activation and the loss function.");
  const outputSelect = createSelect({ label: t("Output and loss"), about }, OUTPUT_LOSS_PAIRS, (name) => {
    const [output, loss] = name.split(" ");
    actions.edit(({ setup }) => ({ output, loss, y: toValidTarget(setup.y, { output, loss }) }));
  });
  queryRequired(root, "[data-control=output]").append(outputSelect.element);

  store.watch(["catalog"], ({ layers }: Catalog) => {
    const choices = layers.filter(({ group, name }) => group === "activation" && name !== "maxout");
    const heading = {
      label: t("Activation"),
      about: t("The nonlinearity of every hidden unit. Changing it keeps the weights."),
    };
    const activation = createSelect(heading, choices, (type) =>
      actions.edit((trace) => replaceActivation(trace, type)),
    );
    queryRequired(root, "[data-control=activation]").append(activation.element);
    store.watch(["trace"], ({ layers }: Trace) => {
      activation.element.hidden = layers.length === 1;
      activation.show(layers[0].activation);
    });
  });

  const vectorRenderers = ["x", "y"].map((field) =>
    createVectorEditor(queryRequired(root, `[data-control=${field}] .boxes`), field, actions),
  );
  store.watch(["trace"], ({ setup, layers }: Trace) => {
    const widths = [setup.x.length, ...layers.map(({ a }) => a.length)];
    shapeInput.value = widths.join("-");
    for (const button of presetButtons) {
      button.ariaPressed = String(button.value === setup.preset && button.dataset.shape === shapeInput.value);
    }
    for (const show of vectorRenderers) show(setup);
    outputSelect.show(`${setup.output} ${setup.loss}`);
  });
}

/** Shows an input for each entry of x or y, or class buttons for a one-hot y. */
function createVectorEditor(root: HTMLElement, field: string, actions: BackpropActions) {
  const createEntryInput = (i: number) =>
    createNumberInput(`${field}[${i + 1}]`, (value) => {
      actions.edit(({ setup }) => ({ [field]: setup[field].with(i, value) }));
    });
  function createClassButton(i: number) {
    const onclick = () => actions.edit(({ setup }) => ({ y: toOneHot(setup.y, i) }));
    return createElement(
      "button",
      { type: "button", class: "chip", onclick },
      t("Class {number}", { number: i + 1 }),
    );
  }

  let layoutKey = "";
  return (setup: Spec) => {
    const values: number[] = setup[field];
    const createControl = field === "y" && needsOneHotTarget(setup) ? createClassButton : createEntryInput;
    if (layoutKey !== createControl.name + values.length)
      root.replaceChildren(...values.map((_, i) => createControl(i)));
    layoutKey = createControl.name + values.length;
    [...root.children].forEach((control, i) => {
      if (control instanceof HTMLInputElement) setInputValue(control, values[i]);
      else control.ariaPressed = String(values[i] === 1);
    });
  };
}

const needsOneHotTarget = ({ output, loss }: Spec) => output === "softmax" && loss === "cross_entropy";
const toOneHot = (y: number[], classIndex: number) => y.map((_, i) => Number(i === classIndex));
const toValidTarget = (y: number[], outputAndLoss: Spec) =>
  needsOneHotTarget(outputAndLoss) ? toOneHot(y, y.indexOf(Math.max(...y))) : y;

const buildHiddenLayers = (widths: number[], activation: Spec) =>
  widths.flatMap((units) => [{ type: "dense", units }, activation]);

function reshapeNetwork({ setup }: Trace, widths: number[]) {
  const resizeVector = (values: number[], length: number) =>
    Array.from({ length }, (_, i) => values[i] ?? 0.5);
  const activation = setup.layers.find(({ type }: Spec) => type !== "dense") ?? {
    type: "tanh",
  };
  return {
    x: resizeVector(setup.x, widths[0]),
    y: toValidTarget(resizeVector(setup.y, widths[widths.length - 1]), setup),
    layers: buildHiddenLayers(widths.slice(1, -1), activation),
    weights: {},
    weight: undefined,
  };
}

/**
 * Returns the spec change that sets every hidden activation to `type`. The weights are rekeyed, because a
 * layer with no activation gains one, which shifts the layer indices in the weight names.
 */
function replaceActivation({ layers }: Trace, type: string) {
  const widths = layers.slice(0, -1).map(({ a }) => a.length);
  const weights = layers.map(({ W, b }, k) => ({ [`${2 * k}.weight`]: W, [`${2 * k}.bias`]: b }));
  return { layers: buildHiddenLayers(widths, { type }), weights: Object.assign({}, ...weights) };
}
