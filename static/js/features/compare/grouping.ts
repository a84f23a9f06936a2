/**
 * Groups and names a comparison's runs. It depends only on their specs, so a link reopens the view that
 * created it.
 */

import type { Catalog, Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import type { Difference } from "./spec-diff.ts";
import { encodeAsIndices, findDifferences } from "./spec-diff.ts";

/** Settings that vary together, and the index of each run's value. */
export type SweepAxis = { differences: Difference[]; label: string; valueIndices: number[]; names: string[] };
/** Runs that differ only in the seed. */
export type RunGroup = { name: string; members: number[]; colorIndex: number; row: number };
export type Grouping = {
  view: "pair" | "race" | "sweep" | "seeds";
  runs: Spec[];
  differences: Difference[];
  axes: SweepAxis[];
  /** Labels of the settings whose values appear in a group's name. */
  variedLabel: string;
  /** The column axis and the row axis, if the runs form a full grid. */
  grid: SweepAxis[] | null;
  runGroups: RunGroup[];
  /** Number of runs in the largest group. */
  seedCount: number;
  /** `name` lists the varied values; `title` also includes their labels. */
  members: { name: string; title: string; colorIndex: number }[];
};

export function groupRuns(catalog: Catalog, runs: Spec[]): Grouping {
  const differences = findDifferences(catalog, runs);
  const axes = buildAxes(differences);
  const seedAxis = axes.find(({ differences: [first, ...others] }) => first.id === "seed" && !others.length);
  const variedAxes = axes.filter((axis) => axis !== seedAxis);
  // Seed order is arbitrary, so with a seed axis the longer axis is horizontal, where there is more space.
  const unsortedGrid = findGridAxes(axes, runs.length);
  const grid =
    seedAxis && unsortedGrid
      ? unsortedGrid.toSorted((a, b) => b.names.length - a.names.length)
      : unsortedGrid;

  const groupIndices = axes.length
    ? encodeAsIndices(runs.map((_, index) => variedAxes.map(({ valueIndices }) => valueIndices[index])))
    : [...runs.keys()];
  const runGroups = [...new Set(groupIndices)].map((groupIndex) => {
    const members = [...runs.keys()].filter((index) => groupIndices[index] === groupIndex);
    const [colorIndex, row] =
      grid && !seedAxis ? grid.map(({ valueIndices }) => valueIndices[members[0]]) : [groupIndex, 0];
    const name = variedAxes.length || !seedAxis ? formatRunName(variedAxes, members[0]) : t("All seeds");
    return { name, members, colorIndex, row };
  });

  return {
    ...{ view: selectView(variedAxes, runGroups), runs, differences, axes, grid, runGroups },
    variedLabel: variedAxes.map(({ label }) => label).join(" · "),
    seedCount: Math.max(...runGroups.map(({ members }) => members.length)),
    members: runs.map((_, index) => ({
      name: formatRunName(axes, index),
      title: formatRunTitle(differences, index),
      colorIndex: runGroups[groupIndices[index]].colorIndex,
    })),
  };
}

/**
 * Groups `differences` into sweep axes. A setting whose value is determined by an axis joins that axis, such
 * as a learning rate that depends on the optimizer.
 */
function buildAxes(differences: Difference[]): SweepAxis[] {
  const groups: Difference[][] = [];
  const sortedDifferences = differences.toSorted((a, b) => countCombinations(b) - countCombinations(a));
  for (const difference of sortedDifferences) {
    const parentGroup = groups.find(
      ([first]) => countCombinations(first, difference) === countCombinations(first),
    );
    if (parentGroup) parentGroup.push(difference);
    else groups.push([difference]);
  }
  return groups.map((group) => {
    const valueIndices = encodeAsIndices(group[0].values);
    const getValueNames = (index: number) => group.map(({ names }) => names[index]).filter(Boolean);
    return {
      ...{ differences: group, valueIndices, label: group.map(({ label }) => label).join(" · ") },
      names: [...new Set(valueIndices)].map((valueIndex) =>
        getValueNames(valueIndices.indexOf(valueIndex)).join(" · "),
      ),
    };
  });
}

/** Counts the distinct value combinations of `differences`. */
function countCombinations(...differences: Difference[]) {
  const combinations = differences[0].values.map((_, index) =>
    differences.map(({ values }) => values[index]),
  );
  return new Set(encodeAsIndices(combinations)).size;
}

/**
 * Returns [column axis, row axis] if the runs form a full 2-D grid, otherwise null. The column axis is the
 * one that changes between the first two runs.
 */
function findGridAxes(axes: SweepAxis[], runCount: number) {
  if (axes.length !== 2 || axes[0].names.length * axes[1].names.length !== runCount) return null;
  if (countCombinations(...axes.map(({ differences }) => differences[0])) !== runCount) return null;
  return axes[0].valueIndices[1] ? axes : axes.toReversed();
}

function selectView(variedAxes: SweepAxis[], runGroups: RunGroup[]): Grouping["view"] {
  if (runGroups.length <= 2)
    return runGroups.length === 1 && runGroups[0].members.length > 1 ? "seeds" : "pair";
  const ids = variedAxes.flatMap(({ differences }) => differences.map(({ id }) => id));
  const onlyOptimizers = ids.includes("optimizer.type") && ids.every((id) => id.startsWith("optimizer."));
  return onlyOptimizers && variedAxes.length === 1 ? "race" : "sweep";
}

function formatRunName(axes: SweepAxis[], index: number) {
  const names = axes.map(({ names, valueIndices }) => names[valueIndices[index]]).filter(Boolean);
  return names.join(" · ") || t("Run {number}", { number: index + 1 });
}

function formatRunTitle(differences: Difference[], index: number) {
  const parts = differences
    .filter(({ names }) => names[index])
    .map(({ label, names }) => t("{setting}: {values}", { setting: label, values: names[index] }));
  return parts.join(" · ") || t("Run {number}", { number: index + 1 });
}
