/**
 * The convolution lab's settings sidebar. Each control defines the spec edit for a value, and how to read
 * that value from the spec.
 */

import type { SettingValue, Spec } from "../../api/types.ts";
import type { Input } from "../../controls/field.ts";
import { createInput, createSelect } from "../../controls/field.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { View } from "../../run/actions.ts";
import type { Axis } from "./presets.ts";
import * as presets from "./presets.ts";
import type { ConvolutionState } from "./state.ts";

type ControlDefinition = {
  /** The value of `data-control`. */
  name: string;
  createInput: (onChange: (value: SettingValue) => void) => Input;
  edit(spec: Spec, value: SettingValue): Spec;
  read: (spec: Spec, axis: Axis) => SettingValue;
  isApplicable?: (spec: Spec) => boolean;
};

const { getChannelCount, isOneDimensional, getKernels } = presets;
const isConv = (spec: Spec) => spec.operation === "conv";
const isPhoto = (spec: Spec) => Boolean(spec.input.photo);

const createSliderFactory =
  (label: string, about: string, min: number, max: number): ControlDefinition["createInput"] =>
  (onChange) =>
    createInput(
      { name: "", label, about, type: "integer", default: min, min, max, slider: { min, max, log: false } },
      onChange,
    );

const createSelectFactory =
  (label: string, about: string, labels: Record<string, string>): ControlDefinition["createInput"] =>
  (onChange) =>
    createSelect(
      { label, about },
      Object.entries(labels).map(([name, label]) => ({ name, label })),
      onChange,
    );

const createKernelPresetControl = (filters: typeof presets.FILTERS, isFor1d: boolean): ControlDefinition => ({
  name: "known",
  createInput: createSelectFactory(t("Preset"), t("Hand-designed kernels. A network learns its own."), {
    ...Object.fromEntries(filters.map(({ label }, index) => [index, label])),
    own: t("Custom kernel"),
  }),
  edit: (spec, index) =>
    presets.withPresetKernel(
      spec,
      filters[Number(index)]?.kernel ?? filters[0].kernel.map((row) => row.map(() => 0)),
    ),
  read(spec) {
    const index = filters.findIndex(({ kernel }) =>
      getKernels(spec)[0].every((channelKernel) => String(channelKernel) === String(kernel)),
    );
    return index < 0 ? "own" : index;
  },
  isApplicable: (spec) => isConv(spec) && isOneDimensional(spec) === isFor1d,
});

const INPUT_CONTROLS: ControlDefinition[] = [
  {
    name: "source",
    createInput: createSelectFactory(
      t("Source"),
      t("Numbers that you can edit, or a photo, whose pixels are numbers too."),
      {
        grid: t("2-D grid"),
        row: t("1-D row"),
        cat: t("Cat"),
        coffee: t("Coffee"),
        rocket: t("Rocket"),
        astronaut: t("Astronaut"),
      },
    ),
    edit: presets.withSource,
    read: (spec) => spec.input.photo ?? (isOneDimensional(spec) ? "row" : "grid"),
  },
  ...[false, true].map(
    (forPhoto) =>
      ({
        name: "side",
        createInput: createSliderFactory(
          t("Input size W"),
          t("The width and height of the input."),
          forPhoto ? 16 : 3,
          forPhoto ? 128 : 14,
        ),
        edit: presets.withInputSize,
        read: (_, axis) => axis.input,
        isApplicable: (spec) => isPhoto(spec) === forPhoto,
      }) as ControlDefinition,
  ),
  {
    name: "channels",
    createInput: createSliderFactory(
      t("Input channels"),
      t("A filter has a kernel for each channel, and adds up all their products."),
      1,
      3,
    ),
    edit: presets.withChannelCount,
    read: getChannelCount,
    isApplicable: (spec) => !isOneDimensional(spec) && !isPhoto(spec),
  },
  {
    name: "channels",
    createInput: createSelectFactory(
      t("Input channels"),
      t("A filter has a kernel for each channel, and adds up all their products."),
      {
        1: t("1: grey"),
        3: t("3: red, green, blue"),
      },
    ),
    edit: (spec, count) => presets.withChannelCount(spec, Number(count)),
    read: getChannelCount,
    isApplicable: isPhoto,
  },
];

const WINDOW_CONTROLS: ControlDefinition[] = [
  {
    name: "operation",
    createInput: createSelectFactory(
      t("Operation"),
      t("A convolution takes a weighted sum of the window. Pooling takes its maximum or mean."),
      {
        conv: t("Convolution"),
        max_pool: t("Max pooling"),
        avg_pool: t("Average pooling"),
      },
    ),
    edit: (_, operation) => ({ operation, stride: null, padding: 0 }),
    read: (spec) => spec.operation,
  },
  createKernelPresetControl(presets.FILTERS, false),
  createKernelPresetControl(presets.FILTERS_1D, true),
  {
    name: "size",
    createInput: createSliderFactory(
      t("Kernel size F"),
      t("The width and height of the sliding window."),
      1,
      7,
    ),
    edit: presets.withKernelSize,
    read: (_, axis) => axis.window,
  },
  {
    name: "padding",
    createInput: createSliderFactory(
      t("Padding P"),
      t("A border around the input, so that the window can reach its edges."),
      0,
      3,
    ),
    edit: (_, padding) => ({ padding }),
    read: (spec) => spec.padding,
  },
  {
    name: "stride",
    createInput: createSliderFactory(t("Stride S"), t("How far the window moves at each step."), 1, 4),
    edit: (_, stride) => ({ stride }),
    read: (spec, axis) => spec.stride ?? axis.stride,
  },
  {
    name: "filters",
    createInput: createSliderFactory(
      t("Number of filters"),
      t("Each filter makes one channel of the output."),
      1,
      3,
    ),
    edit: presets.withFilterCount,
    read: (spec) => getKernels(spec).length,
    isApplicable: (spec) => isConv(spec) && !isOneDimensional(spec),
  },
];

const createSettingsView =
  (definitions: ControlDefinition[]): View<ConvolutionState> =>
  (root, store, actions) => {
    const fields = createElement("div", { class: "fields" });
    queryRequired(root, "header").after(fields);
    for (const { name, createInput: create, edit, read, isApplicable } of definitions) {
      const { element, show } = create((value) => actions.edit(edit(store.get("spec"), value)));
      element.dataset.control = name;
      element.hidden = true;
      fields.append(element);
      // Watching `isSynced` also resets the control after a rejected edit, which leaves `response` unchanged.
      store.watch(["requestedSpec", "response", "isSynced"], (spec, { axes }, isSynced) => {
        element.hidden = isApplicable?.(spec) === false;
        if (isSynced && !element.hidden) show(read(spec, requireValue(axes.at(-1))));
      });
    }
  };

export const mountInputSettings = createSettingsView(INPUT_CONTROLS);
export const mountWindowSettings = createSettingsView(WINDOW_CONTROLS);
