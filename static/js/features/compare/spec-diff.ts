/** Finds the settings in which runs differ, from their specs alone. */

import type { Catalog, Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import { listSweepParameters } from "./parameter-menu.ts";

/**
 * One setting's value in each run. `names` holds the display text of each value, or "" for a run without that
 * setting.
 */
export type Difference = { id: string; label: string; values: unknown[]; names: string[] };

/** Labels of the fields that sweep parameters do not fully cover. */
const FIELD_LABELS: Record<string, string> = {
  layers: t("Layers"),
  data: t("Data"),
  weights: t("Explicit weights"),
  silenced: t("Ablated units"),
  target: t("Goal"),
};

export function findDifferences(catalog: Catalog, specs: Spec[]): Difference[] {
  const readers = [...listSweepParameters(catalog, specs), INPUT_FEATURES_READER];
  const parameterDifferences = readers
    .map(({ id, label, read, name }) => {
      const values = specs.map(read);
      return { id, label, values, names: values.map((value) => (value === undefined ? "" : name(value))) };
    })
    .filter(({ values }) => Math.max(...encodeAsIndices(values.filter((value) => value !== undefined))) > 0);
  const fieldDifferences = Object.keys(specs[0])
    .filter((field) => !parameterDifferences.some(({ id }) => id.split(".")[0] === field))
    .map((field) => compareField(field, specs))
    .filter(({ values }) => values.some(Boolean));
  return [...parameterDifferences, ...fieldDifferences];
}

/** Maps each value to the index of its distinct value, in order of first appearance. */
export function encodeAsIndices(values: unknown[]) {
  const texts = values.map((value) => JSON.stringify(value));
  const distinct = [...new Set(texts)];
  return texts.map((text) => distinct.indexOf(text));
}

/** Returns "Optimizer: Adam → SGD", or a comma-separated list for more than two values. */
export function formatDifference({ label, names }: Difference) {
  const distinct = [...new Set(names.filter(Boolean))];
  return t("{setting}: {values}", {
    setting: label,
    values: distinct.join(distinct.length > 2 ? t(", ") : " → "),
  });
}

const INPUT_FEATURES_READER = {
  id: "data.inputs",
  label: t("Inputs"),
  read: (spec: Spec) => spec.data?.inputs,
  name: (inputs: string[] | null) =>
    (inputs ?? [])
      .map((name) => name.replace("_squared", "²").replace("sin_", "sin ").replace("_", ""))
      .join(" + ")
      .replaceAll("1", "₁")
      .replaceAll("2", "₂"),
};

function compareField(id: string, specs: Spec[]): Difference {
  const values = encodeAsIndices(specs.map((spec) => spec[id]));
  const names = specs.map((spec, index) =>
    spec[id] == null || spec[id].length === 0
      ? t("none")
      : t("version {number}", { number: values[index] + 1 }),
  );
  return { id, label: FIELD_LABELS[id] ?? id, values, names };
}
