/** Preset inputs and kernels, and the edits that must change several spec fields at once. */

import type { NestedNumbers, Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";

export type Plane = number[][];
export type Axis = {
  input: number;
  window: number;
  padding: number;
  stride: number;
  room: number;
  output: number;
  unread: number;
};

/** Parses a matrix whose rows are separated by "/". */
const parsePlane = (text: string): Plane => text.split("/").map((row) => row.trim().split(" ").map(Number));
/** Parses a matrix of single digits whose rows are separated by spaces. */
const parseDigitPlane = (text: string): Plane => text.split(" ").map((row) => [...row].map(Number));

const SAMPLE_CHANNELS = [
  parseDigitPlane("0000000 0999990 0009900 0009900 0009900 0009900 0000000"),
  parseDigitPlane("0003000 0036300 0369630 3699963 0369630 0036300 0003000"),
  parseDigitPlane("0000005 0000055 0000555 0005555 0055555 0555555 5555555"),
];
const SAMPLE_SIGNAL = [1, 1, 2, 1, 7, 8, 7, 8, 2, 1, 9, 1];

export const FILTERS = [
  { label: t("Vertical edges"), kernel: parsePlane("-1 0 1 / -2 0 2 / -1 0 1") },
  { label: t("Horizontal edges"), kernel: parsePlane("-1 -2 -1 / 0 0 0 / 1 2 1") },
  { label: t("Outline"), kernel: parsePlane("-1 -1 -1 / -1 8 -1 / -1 -1 -1") },
  { label: t("Blur"), kernel: parsePlane("0.1 0.1 0.1 / 0.1 0.2 0.1 / 0.1 0.1 0.1") },
  { label: t("Sharpen"), kernel: parsePlane("0 -1 0 / -1 5 -1 / 0 -1 0") },
  { label: t("Identity"), kernel: parsePlane("0 0 0 / 0 1 0 / 0 0 0") },
];
export const FILTERS_1D = [
  { label: t("Central difference"), kernel: [[-1, 0, 1]] },
  { label: t("Blur"), kernel: [[0.25, 0.5, 0.25]] },
  { label: t("Second difference"), kernel: [[-1, 2, -1]] },
  { label: t("Identity"), kernel: [[0, 1, 0]] },
];

export const DEFAULTS = {
  operation: "conv",
  input: SAMPLE_CHANNELS[0],
  kernel: FILTERS[0].kernel,
  size: 2,
  padding: 0,
};

const getRank = (nested: NestedNumbers): number => (Array.isArray(nested) ? 1 + getRank(nested[0]) : 0);
/** Adds leading axes of length 1 until the array has this rank. */
export const expandToRank = <Result extends NestedNumbers>(nested: NestedNumbers, rank: number): Result =>
  getRank(nested) < rank ? expandToRank([nested], rank) : (nested as Result);
/** Removes leading axes of length 1 down to `rank`, which keeps links short. */
const squeezeToRank = (nested: NestedNumbers, rank: number): NestedNumbers =>
  Array.isArray(nested) && getRank(nested) > rank && nested.length === 1
    ? squeezeToRank(nested[0], rank)
    : nested;
const createArray = <T>(length: number, createItem: (index: number) => T) =>
  Array.from({ length }, (_, index) => createItem(index));

export const isOneDimensional = (spec: Spec) => getRank(spec.input) === 1;
/** Returns the input's channels, or [] for a photo. */
export const getInputPlanes = (spec: Spec): Plane[] => (spec.input.photo ? [] : expandToRank(spec.input, 3));
/** Returns the kernels, indexed by [filter][channel]. */
export const getKernels = (spec: Spec): Plane[][] => expandToRank(spec.kernel ?? 0, 4);
export const getChannelCount = (spec: Spec) => getInputPlanes(spec).length || (spec.input.colour ? 3 : 1);

export const withPlanes = (spec: Spec, planes: Plane[]) => ({
  input: squeezeToRank(planes, isOneDimensional(spec) ? 1 : 2),
});
export const withKernels = (spec: Spec, kernels: Plane[][]) => ({
  kernel: squeezeToRank(kernels, isOneDimensional(spec) ? 1 : 2),
});

/** Gives each filter `count` channels, by truncating it or repeating its first kernel. */
function withKernelChannels(spec: Spec, count: number) {
  return withKernels(
    spec,
    getKernels(spec).map((filter) => createArray(count, (channel) => filter[channel] ?? filter[0])),
  );
}

export function withChannelCount(spec: Spec, count: number) {
  if (spec.input.photo)
    return { input: { ...spec.input, colour: count > 1 }, ...withKernelChannels(spec, count) };
  const oldPlanes = getInputPlanes(spec);
  const planes = createArray(
    count,
    (k) => oldPlanes[k] ?? resizePlane(SAMPLE_CHANNELS[k], oldPlanes[0].length, oldPlanes[0][0].length),
  );
  return { ...withPlanes(spec, planes), ...withKernelChannels(spec, count) };
}

export function withFilterCount(spec: Spec, count: number) {
  const oldFilters = getKernels(spec);
  const createFilter = (k: number) =>
    oldFilters[0].map((template) => resizePlane(FILTERS[k].kernel, template.length, template[0].length));
  return withKernels(
    spec,
    createArray(count, (k) => oldFilters[k] ?? createFilter(k)),
  );
}

/** Sets the first filter to `kernel`, and resizes the other filters to match. */
export function withPresetKernel(spec: Spec, kernel: Plane) {
  const resizeToKernel = (plane: Plane) => resizePlane(plane, kernel.length, kernel[0].length);
  return withKernels(
    spec,
    getKernels(spec).map((filter, k) => filter.map((plane) => (k ? resizeToKernel(plane) : kernel))),
  );
}

/** Returns the spec change that selects `source`: "row", "grid" or a photo's name. */
export function withSource(spec: Spec, source: string) {
  if (source === "row") return { input: SAMPLE_SIGNAL, kernel: FILTERS_1D[0].kernel[0] };
  const isPhoto = source !== "grid";
  const input = isPhoto ? { ...(spec.input.photo && spec.input), photo: source } : DEFAULTS.input;
  if (isOneDimensional(spec)) return { input, kernel: DEFAULTS.kernel };
  return { input, ...withKernelChannels(spec, getChannelCount({ input })) };
}

export function withInputSize(spec: Spec, side: number) {
  if (spec.input.photo) return { input: { ...spec.input, side } };
  return withPlanes(
    spec,
    getInputPlanes(spec).map((plane) => resizePlane(plane, isOneDimensional(spec) ? 1 : side, side)),
  );
}

export function withKernelSize(spec: Spec, side: number) {
  if (spec.operation !== "conv") return { size: side, padding: Math.min(spec.padding, Math.floor(side / 2)) };
  return withKernels(
    spec,
    getKernels(spec).map((filter) =>
      filter.map((plane) => resizePlane(plane, isOneDimensional(spec) ? 1 : side, side)),
    ),
  );
}

/** Crops or zero-pads a plane at the right and bottom. */
function resizePlane(plane: Plane, height: number, width: number) {
  return createArray(height, (row) => createArray(width, (column) => plane[row]?.[column] ?? 0));
}
