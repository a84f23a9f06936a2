/** Autoencoder presets, each with one variant for images and one for points. */

import type { Spec } from "../../api/types.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import type { AutoencoderStore } from "./state.ts";

export const IMAGE_DATASETS = ["mnist", "fashion", "digits"];

/** Returns a dense layer, followed by `activation` if one is given. */
const createBlock = (units: number, activation?: string) => [
  { type: "dense", units },
  ...(activation ? [{ type: activation }] : []),
];

/** Returns the default hidden layer and activation for a dataset. */
export const createHiddenBlock = ({ name }: Spec) =>
  IMAGE_DATASETS.includes(name) ? createBlock(64, "elu") : createBlock(16, "tanh");

const PRESETS: {
  name: string;
  label: string;
  about: string;
  buildImageSpec(pixelCount: number): Spec;
  points: Spec;
}[] = [
  {
    name: "undercomplete",
    label: t("Undercomplete"),
    about: t("The latent layer is narrower than the input, so it must keep only what matters most."),
    buildImageSpec: (pixelCount) => ({ layers: createBlock(pixelCount > 64 ? 32 : 16, "relu") }),
    points: { layers: [...createBlock(16, "tanh"), ...createBlock(1)] },
  },
  {
    name: "overcomplete",
    label: t("Overcomplete"),
    about: t(
      "The latent layer is wider than the input, so nothing stops it from learning the identity function.",
    ),
    buildImageSpec: (pixelCount) => ({
      layers: createBlock(pixelCount > 64 ? 800 : 128, "relu"),
      output: "linear",
    }),
    points: { layers: createBlock(32, "sigmoid") },
  },
  {
    name: "linear",
    label: t("Linear"),
    about: t("With no activation anywhere, it finds the same subspace as PCA."),
    buildImageSpec: () => ({ layers: createBlock(8), output: "linear" }),
    points: { layers: createBlock(1) },
  },
  {
    name: "deep",
    label: t("Deep, 2-D latent"),
    about: t("Several layers compress each example into two numbers, which can be plotted."),
    buildImageSpec: () => ({
      layers: [...createBlock(64, "elu"), ...createBlock(32, "elu"), ...createBlock(2)],
    }),
    points: { layers: [...createBlock(16, "tanh"), ...createBlock(16, "tanh"), ...createBlock(2)] },
  },
  {
    name: "denoising",
    label: t("Denoising"),
    about: t("It gets a corrupted input, and must reconstruct the clean one."),
    buildImageSpec: (pixelCount) => ({
      layers: createBlock(pixelCount > 64 ? 64 : 32, "relu"),
      corruption: 0.4,
    }),
    points: { layers: [...createBlock(32, "tanh"), ...createBlock(16, "tanh")], noise: 0.8 },
  },
  {
    name: "sparse",
    label: t("Sparse"),
    about: t("A sparsity penalty keeps each unit active for only a few examples."),
    buildImageSpec: (pixelCount) => ({
      layers: createBlock(pixelCount > 64 ? 64 : 32, "sigmoid"),
      sparsity: 1,
      output: "linear",
    }),
    points: { layers: createBlock(32, "sigmoid"), sparsity: 0.3 },
  },
  {
    name: "contractive",
    label: t("Contractive"),
    about: t("A Jacobian penalty keeps the latent code stable under small changes of the input."),
    buildImageSpec: () => ({
      layers: createBlock(32, "sigmoid"),
      contraction: 0.1,
      tied: true,
      output: "linear",
    }),
    points: { layers: createBlock(32, "sigmoid"), contraction: 1, tied: true },
  },
];

/**
 * Builds a preset's spec for `data`. It sets every field that any preset sets, so that no value remains from
 * the previous preset.
 */
function buildPresetSpec(data: Spec, { buildImageSpec, points } = PRESETS[0]): Spec {
  const isImageData = IMAGE_DATASETS.includes(data.name);
  const pixelCount = data.name === "digits" ? 64 : 784;
  return {
    ...{ data, output: isImageData ? "sigmoid" : "linear", loss: "squared", tied: false },
    ...{ corruption: 0, noise: 0, sparsity: 0, contraction: 0, penalty: undefined, weights: undefined },
    optimizer: { type: "adam", learning_rate: isImageData && pixelCount > 64 ? 0.003 : 0.01 },
    ...(isImageData ? buildImageSpec(pixelCount) : points),
  };
}

/** Applies the first preset if the URL specifies nothing but `data`. */
export function applyAutoencoderDefaults({ data, ...fields }: Spec): Spec {
  const defaults = Object.keys(fields).length ? { data } : buildPresetSpec(data ?? { name: "mnist" });
  return { ...defaults, ...fields, kind: "autoencoder" };
}

/** Shows a button for each preset, which restarts the run with it on the current dataset. */
export function mountPresets(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const buttons = PRESETS.map((preset) => {
    function handleClick() {
      actions.edit(buildPresetSpec(store.get("spec").data, preset), { restart: true });
      actions.play();
    }
    const { name, label, about } = preset;
    return createElement(
      "button",
      { type: "button", class: "chip", value: name, "data-tip": about, onclick: handleClick },
      label,
    );
  });
  store.watch(["spec"], (spec) => {
    if (!buttons[0].isConnected) root.append(...buttons);
    for (const [index, button] of buttons.entries())
      button.ariaPressed = String(matchesPreset(spec, PRESETS[index]));
  });
}

/** Whether `spec` matches `preset`, ignoring the optimizer. */
function matchesPreset(spec: Spec, preset: (typeof PRESETS)[0]) {
  const getSignature = ({ layers, output, tied, corruption, noise, sparsity, contraction }: Spec) =>
    String([
      layers?.map(({ type, units }: Spec) => units ?? type),
      [output, tied, corruption, noise, sparsity, contraction],
    ]);
  return Boolean(spec.data) && getSignature(spec) === getSignature(buildPresetSpec(spec.data, preset));
}

/** Returns the preset that matches `spec`, or else the first preset, built for `data`. */
export function adaptPresetToData(spec: Spec, data: Spec) {
  return buildPresetSpec(
    data,
    PRESETS.find((preset) => matchesPreset(spec, preset)),
  );
}

export const matchesAnyPreset = (spec: Spec) => PRESETS.some((preset) => matchesPreset(spec, preset));
