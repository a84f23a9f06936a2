import type { CatalogEntry, Spec } from "../../api/types.ts";
import type { SweepParameter } from "../../features/compare/parameters.ts";
import { createSettingParameter } from "../../features/compare/parameters.ts";
import { t } from "../../lib/i18n.ts";
import { filterRecurrentEntries, findRecurrentLayerIndex, withRecurrentField } from "./layers.ts";

const SUGGESTED_VALUES: Record<string, number[]> = {
  units: [2, 4, 8, 16, 32],
  forget_bias: [0, 1, 2, 3, 4, 5],
};

/** Returns the recurrent layer's sweep parameters, or undefined unless all `specs` have such a layer. */
export function createRecurrentParameters(
  entries: CatalogEntry[],
  specs: Spec[],
): SweepParameter[] | undefined {
  const getRecurrentLayer = (spec: Spec) => spec.layers[findRecurrentLayerIndex(spec, entries)];
  if (!specs.every(getRecurrentLayer)) return;
  const recurrentEntries = filterRecurrentEntries(entries);
  const usedEntries = recurrentEntries.filter(({ name }) =>
    specs.some((spec) => getRecurrentLayer(spec).type === name),
  );
  const settings = new Map(
    usedEntries.flatMap((entry) => entry.settings).map((setting) => [setting.name, setting]),
  );

  const createAccessors = (name: string): Pick<SweepParameter, "read" | "write"> => ({
    read: (spec) => getRecurrentLayer(spec)[name],
    write: (spec, value) =>
      name in getRecurrentLayer(spec) ? withRecurrentField(spec, entries, name, value) : spec,
  });
  return [
    {
      ...{
        id: "layers.type",
        label: t("Recurrent layer"),
        about: t("The layer that carries the hidden state from step to step."),
      },
      ...{ values: recurrentEntries.map(({ name }) => name), isNumeric: false, ...createAccessors("type") },
      name: (type) => recurrentEntries.find(({ name }) => name === type)?.label ?? String(type),
    },
    ...[...settings].map(([name, setting]) => {
      const parameter = createSettingParameter(setting, `layers.${name}`);
      return { ...parameter, values: SUGGESTED_VALUES[name] ?? parameter.values, ...createAccessors(name) };
    }),
  ];
}
