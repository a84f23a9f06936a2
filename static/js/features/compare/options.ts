/** The options of each comparison type, and the run specs that they expand to. */

import type { Catalog, SettingValue, Spec } from "../../api/types.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Grouping } from "./grouping.ts";
import { listParameterSections, listSweepParameters } from "./parameter-menu.ts";
import { formatParameterValue, MAX_VALUE_COUNT } from "./parameters.ts";
import { createRangeField } from "./range-field.ts";
import type { SweepRange } from "./spec-builders.ts";
import { buildOptimizerSpecs, buildSweepSpecs, expandSeeds } from "./spec-builders.ts";

export type ComparisonOptions = {
  tool: Grouping["view"];
  /** The spec that is varied. */
  base: Spec;
  seedCount: number;
  /** Explicit run specs, used until an option changes. */
  runs?: Spec[];
  /** Learning rate shared by all runs of an optimizer comparison. */
  rate?: number;
  /** Parameter ranges of a sweep. */
  ranges?: SweepRange[];
};

const MAX_RUN_COUNT = 64;
const SEED_COUNTS = [1, 3, 5, 10, 20];
const DEFAULT_ROW_COUNT = 4;

/** Returns the options used when a toolbar button is clicked. */
export function getDefaultOptions(
  tool: ComparisonOptions["tool"],
  catalog: Catalog,
  base: Spec,
): ComparisonOptions {
  const parameters = listSweepParameters(catalog, [base]);
  const parameter = parameters.find(({ id }) => id === "optimizer.learning_rate") ?? parameters[0];
  return {
    tool,
    base,
    seedCount: tool === "seeds" ? 10 : 1,
    ranges: [{ parameter, values: parameter.values }],
  };
}

/** Infers the options of a comparison that was opened from a link. */
export function inferOptions(
  { view, runs, runGroups, seedCount, axes, grid }: Grouping,
  catalog: Catalog,
): ComparisonOptions {
  const parameters = listSweepParameters(catalog, runs);
  const ranges = (grid ?? axes).flatMap(({ differences: [{ id, values }] }) => {
    const parameter = parameters.find((candidate) => candidate.id === id);
    const distinct = [...new Set(values)].filter((value) => value !== undefined);
    return parameter && id !== "seed" && !distinct.some(Array.isArray)
      ? [{ parameter, values: distinct as SettingValue[] }]
      : [];
  });
  const [rate, ...others] = new Set(runs.map((run) => run.optimizer?.learning_rate));
  return {
    ...{
      tool: view,
      base: runs[0],
      seedCount,
      ranges: ranges.slice(0, 2),
      rate: others.length ? undefined : rate,
    },
    runs: runGroups.map(({ members: [first] }) => runs[first]),
  };
}

/** Returns the specs before they are repeated over seeds. */
function buildBaseSpecs(
  { tool, base, runs, rate, ranges = [] }: ComparisonOptions,
  catalog: Catalog,
): Spec[] {
  if (runs) return runs;
  if (tool === "race") return buildOptimizerSpecs(base, catalog.optimizers, rate);
  return tool === "sweep" ? buildSweepSpecs(base, ranges) : [base];
}

/** Returns the seed counts that fit in MAX_RUN_COUNT. A sweep over the seed itself is not repeated. */
function listSeedCounts(comparisonOptions: ComparisonOptions, catalog: Catalog) {
  const { tool, ranges = [], seedCount } = comparisonOptions;
  if (tool === "sweep" && ranges.some(({ parameter }) => parameter.id === "seed")) return [1];
  const maxSeedCount = Math.max(1, MAX_RUN_COUNT / buildBaseSpecs(comparisonOptions, catalog).length);
  const counts = [...new Set([...SEED_COUNTS, seedCount])].sort((a, b) => a - b);
  return counts.filter((count) => count <= maxSeedCount && (count > 1 || tool !== "seeds"));
}

function getSeedCount(comparisonOptions: ComparisonOptions, catalog: Catalog) {
  return Math.min(comparisonOptions.seedCount, Math.max(...listSeedCounts(comparisonOptions, catalog)));
}

export function buildRunSpecs(comparisonOptions: ComparisonOptions, catalog: Catalog) {
  return expandSeeds(buildBaseSpecs(comparisonOptions, catalog), getSeedCount(comparisonOptions, catalog));
}

export function createOptionFields(
  comparisonOptions: ComparisonOptions,
  catalog: Catalog,
  onChange: (comparisonOptions: ComparisonOptions) => void,
): HTMLElement[] {
  const updateOptions = (changes: Partial<ComparisonOptions>) =>
    onChange({ ...comparisonOptions, runs: undefined, ...changes });
  const seedSelect = createSelectField(
    t("Seeds"),
    t("Repeat every run with other seeds, which sample other data, initial weights and batches."),
    listSeedCounts(comparisonOptions, catalog).map((count) => [count, String(count)]),
    getSeedCount(comparisonOptions, catalog),
    (count) => onChange({ ...comparisonOptions, seedCount: count }),
  );
  if (comparisonOptions.tool === "race")
    return [createLearningRateSelect(comparisonOptions, updateOptions), seedSelect];
  return comparisonOptions.tool === "sweep"
    ? [...createRangeFields(comparisonOptions, catalog, updateOptions), seedSelect]
    : [seedSelect];
}

function createLearningRateSelect(
  { base, rate }: ComparisonOptions,
  updateOptions: (changes: Partial<ComparisonOptions>) => void,
) {
  const rates = [...new Set([0.001, 0.01, 0.1, 1, base.optimizer.learning_rate])].sort((a, b) => a - b);
  return createSelectField(
    t("Learning rate"),
    t("The same learning rate is not always fair, since each optimizer scales its steps differently."),
    [
      [undefined, t("Tuned for each")],
      ...rates.map((learningRate): [number, string] => [
        learningRate,
        t("All at {rate}", { rate: formatParameterValue(learningRate) }),
      ]),
    ],
    rate,
    (rate) => updateOptions({ rate }),
  );
}

function createRangeFields(
  { base, ranges = [] }: ComparisonOptions,
  catalog: Catalog,
  updateOptions: (changes: Partial<ComparisonOptions>) => void,
) {
  const [first, second] = [0, 1].map((axis) => ranges.at(axis) ?? null);
  /** Lists the base run's parameters plus the selected one, without the parameter of the other axis. */
  function listSections(ownRange: SweepRange | null, otherRange: SweepRange | null) {
    const allSections = listParameterSections(catalog, [base]);
    if (
      ownRange &&
      !allSections.some(({ parameters }) => parameters.some(({ id }) => id === ownRange.parameter.id))
    )
      allSections[1].parameters.push(ownRange.parameter);
    return allSections.map(({ heading, parameters }) => ({
      heading,
      parameters: parameters.filter(
        (parameter) => parameter.id !== otherRange?.parameter.id && parameter.values.length > 1,
      ),
    }));
  }
  const setRanges = (...newRanges: (SweepRange | null)[]) =>
    updateOptions({ ranges: newRanges.filter((range) => range !== null) });
  const columnField = {
    label: t("Vary"),
    sections: listSections(first, second),
    range: first,
    count: MAX_VALUE_COUNT,
  };
  const rowField = {
    label: t("Against"),
    sections: listSections(second, first),
    range: second,
    count: DEFAULT_ROW_COUNT,
  };
  return [
    createRangeField(columnField, (range) => setRanges(range, second)),
    createRangeField({ ...rowField, emptyLabel: t("nothing else") }, (range) => setRanges(first, range)),
  ];
}

function createSelectField<Value>(
  label: string,
  tip: string,
  entries: [value: Value, label: string][],
  selected: unknown,
  onChange: (value: Value) => void,
) {
  const options = entries.map(([value, name]) =>
    createElement("option", { selected: value === selected }, name),
  );
  const select = createElement(
    "select",
    { name: label, "aria-label": label, disabled: entries.length < 2 },
    ...options,
  );
  select.onchange = () => onChange(entries[select.selectedIndex][0]);
  return createElement(
    "div",
    { class: "option" },
    createElement("label", { "data-tip": tip }, label, select),
  );
}
