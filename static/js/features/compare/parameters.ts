/** A uniform interface for reading, writing and formatting the catalog's settings of a network run. */

import type { CatalogEntry, Setting, SettingValue, Spec } from "../../api/types.ts";
import { CHOICE_LABELS } from "../../controls/field.ts";
import { computeSliderValues } from "../../controls/slider-steps.ts";
import { getAtPath, replaceAtPath } from "../../controls/spec-binding.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatShort } from "../../lib/number-format.ts";

/** A list if the value differs between layers. */
export type ParameterValue = SettingValue | SettingValue[];

export type SweepParameter = {
  /** The path in the spec, if the parameter has one. */
  id: string;
  label: string;
  about: string;
  /** Suggested values. */
  values: SettingValue[];
  /** Whether numbers other than `values` are allowed. */
  isNumeric: boolean;
  /** Returns `undefined` if the spec has no such setting. */
  read: (spec: Spec) => ParameterValue | undefined;
  write: (spec: Spec, value: SettingValue) => Spec;
  name: (value: ParameterValue) => string;
};

export const MAX_VALUE_COUNT = 8;

/** Suggested sweep values by path, for settings where evenly spaced slider values would waste most runs. */
const SUGGESTED_VALUES: Record<string, number[]> = {
  "optimizer.learning_rate": [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1],
  "data.size": [20, 50, 100, 200, 500, 1000],
  batch_size: [5, 10, 25, 50, 100, 250],
  seed: [0, 1, 2, 3, 4, 5, 6, 7],
};

/** Returns at most `length` evenly spaced items of `values`, including both ends. */
export function sampleEvenly<T>(values: T[], length: number) {
  if (values.length <= length) return values;
  return Array.from(
    { length },
    (_, index) => values[Math.round((index * (values.length - 1)) / (length - 1))],
  );
}

export function createSettingParameter(setting: Setting, path: string = setting.name): SweepParameter {
  const { label, about, type, choices } = setting;
  const discreteValues = type === "boolean" ? [false, true] : choices;
  return {
    ...{ id: path, label, about, isNumeric: !discreteValues },
    values:
      discreteValues ?? SUGGESTED_VALUES[path] ?? sampleEvenly(computeSliderValues(setting), MAX_VALUE_COUNT),
    read: (spec) => getAtPath(spec, path),
    write: (spec, value) => ({
      ...replaceAtPath(spec, path.split("."), value),
      ...getDependentResets(path, value),
    }),
    name: path.endsWith("_share") ? (fraction) => formatPercent(Number(fraction), 0) : formatParameterValue,
  };
}

/**
 * Returns a parameter that selects among `entries`, followed by the settings of the entries that `specs` use.
 * @param path such as "optimizer.type"
 * @param preservedSettings settings that are preserved when the entry changes
 */
export function createFamilyParameters(
  heading: { label: string; about: string },
  entries: CatalogEntry[],
  specs: Spec[],
  path: string,
  preservedSettings: string[] = [],
): SweepParameter[] {
  const [field, discriminatorKey] = path.split(".");
  const usedEntries = entries.filter(({ name }) => specs.some((spec) => getAtPath(spec, path) === name));
  const settings = new Map(
    usedEntries.flatMap((entry) => entry.settings).map((setting) => [setting.name, setting]),
  );
  const typeParameter: SweepParameter = {
    ...{ id: path, ...heading, isNumeric: false },
    // Only datasets for the same task can share a loss and a metric.
    values: entries.filter(({ group }) => group === usedEntries[0]?.group).map(({ name }) => name),
    read: (spec) => getAtPath(spec, path),
    write(spec, value) {
      if (spec[field][discriminatorKey] === value) return spec;
      const preservedEntries = Object.entries(spec[field]).filter(([name]) =>
        preservedSettings.includes(name),
      );
      return {
        ...spec,
        [field]: { [discriminatorKey]: value, ...Object.fromEntries(preservedEntries) },
        ...getDependentResets(path, value),
      };
    },
    name: (value) => entries.find(({ name }) => name === value)?.label ?? String(value),
  };
  return [
    typeParameter,
    ...[...settings.values()].map((setting) => createSettingParameter(setting, `${field}.${setting.name}`)),
  ];
}

/** Returns the fields to clear when `path` is set to `value`. The server applies their defaults. */
function getDependentResets(path: string, value: unknown) {
  if (path === "data.name") return { output: undefined, loss: undefined, weights: undefined };
  if (path === "output") return { loss: undefined };
  return value === "cross_entropy" ? { output: undefined } : {};
}

export function formatParameterValue(value: ParameterValue): string {
  if (Array.isArray(value)) return value.map(formatParameterValue).join("-");
  if (typeof value === "boolean") return value ? t("on") : t("off");
  if (typeof value === "string") return CHOICE_LABELS[value] ?? value;
  return Math.abs(value) < 1e-4 ? formatShort(value, 6) : String(value);
}
