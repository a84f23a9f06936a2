/** Expands one spec into the runs of a comparison. */

import type { CatalogEntry, SettingValue, Spec } from "../../api/types.ts";
import type { SweepParameter } from "./parameters.ts";

export type SweepRange = { parameter: SweepParameter; values: SettingValue[] };

const DEFAULT_EPOCHS = 300;

/**
 * Learning rates that work well on the spiral, circle and sine datasets. The other optimizers use their
 * defaults.
 */
const TUNED_LEARNING_RATES: Record<string, number> = {
  sgd: 0.3,
  momentum: 0.03,
  nesterov: 0.03,
  adagrad: 0.2,
};

/**
 * Builds the comparison spec for `runs`. It uses the first run's target epoch, so that all runs are evaluated
 * at the same epoch.
 */
export function buildComparisonSpec(runs: Spec[]) {
  const target = { epoch: runs[0].target?.epoch ?? DEFAULT_EPOCHS };
  const withEarlyStoppingOnly = (run: Spec) => {
    const patience = run.data?.validation_share && run.target?.patience;
    return { ...run, target: patience ? { patience } : undefined };
  };
  return { kind: "comparison", runs: runs.map(withEarlyStoppingOnly), target };
}

/** @param rate learning rate for all runs; if omitted, each optimizer uses its tuned or default rate */
export function buildOptimizerSpecs(base: Spec, optimizers: CatalogEntry[], rate?: number) {
  return optimizers.map(({ name }) => ({
    ...base,
    optimizer: { type: name, learning_rate: rate ?? TUNED_LEARNING_RATES[name] },
  }));
}

/** Returns the Cartesian product of `ranges`, with the first range varying fastest. */
export function buildSweepSpecs(base: Spec, ranges: SweepRange[]) {
  let combinations: { parameter: SweepParameter; value: SettingValue }[][] = [[]];
  for (const { parameter, values } of ranges)
    combinations = values.flatMap((value) =>
      combinations.map((combination) => [...combination, { parameter, value }]),
    );
  return combinations.map((combination) =>
    combination
      // Apply structural parameters first: changing a type resets its settings, and changing the depth adds
      // layers.
      .toSorted((a, b) => Number(isStructural(b.parameter)) - Number(isStructural(a.parameter)))
      .reduce((spec, { parameter, value }) => parameter.write(spec, value), base),
  );
}

/** Repeats each run with `count` consecutive seeds, starting at its own. */
export function expandSeeds(runs: Spec[], count: number) {
  const offsets = [...Array(count).keys()];
  return offsets.flatMap((offset) => runs.map((run) => ({ ...run, seed: (run.seed + offset) % 2 ** 32 })));
}

function isStructural({ id }: SweepParameter) {
  return /\.(type|name|depth|activation)$/.test(id);
}
