/** Reads a comparison's history and metrics by run group. */

import { getMetric } from "../../api/lab-catalog.ts";
import type { Run, RunHistory } from "../../api/types.ts";
import { getPalette } from "../../plot/colors.ts";
import type { RunGroup } from "./grouping.ts";

type Member = Pick<Run, "state" | "epoch" | "metrics">;
export type ComparisonRun = Run & Required<Pick<Run, "members">>;

export const getRunColor = ({ colorIndex }: { colorIndex: number }) =>
  getPalette().classes[colorIndex % getPalette().classes.length];

/** Returns the minimum, median and maximum. */
export function summarizeValues(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const [lowerMiddle, upperMiddle] = [Math.floor, Math.ceil].map(
    (round) => sorted[round((sorted.length - 1) / 2)],
  );
  return {
    low: sorted[0],
    median: lowerMiddle === upperMiddle ? lowerMiddle : (lowerMiddle + upperMiddle) / 2,
    high: sorted[sorted.length - 1],
  };
}

/** Returns a member's current score. A diverged member gets the worst possible score. */
export function getScore({ state, metrics }: Member, metric: string) {
  return (
    (state === "diverged" ? null : metrics[metric]) ??
    (getMetric(metric).is_higher_better ? -Infinity : Infinity)
  );
}

/**
 * Returns a group's history as a single run with the metrics `low`, `median` and `high`, or undefined if
 * `metric` is missing.
 */
export function getGroupHistory(
  { columns, rows }: RunHistory,
  run: ComparisonRun,
  { members }: Pick<RunGroup, "members">,
  metric: string,
) {
  const columnIndices = members.map((index) => columns.indexOf(`${index}.${metric}`));
  if (columnIndices.includes(-1)) return;
  const epochColumn = columns.indexOf("epoch");
  const summaries = rows.map((row) => [
    row[epochColumn],
    ...Object.values(summarizeValues(columnIndices.map((columnIndex) => row[columnIndex]))),
  ]);
  const metrics = summarizeValues(members.map((index) => run.members[index].metrics[metric] ?? Number.NaN));
  return {
    history: { columns: ["epoch", "low", "median", "high"], rows: summaries },
    run: { at: run.at, metrics },
  };
}

/**
 * Returns the first epoch so far at which a member's training loss was at most a tenth of its initial value,
 * or Infinity.
 */
export function findConvergenceEpoch(
  { columns, rows }: RunHistory,
  { at: currentEpoch }: Run,
  index: number,
) {
  const [epochColumn, lossColumn] = ["epoch", `${index}.train_loss`].map((name) => columns.indexOf(name));
  return (
    rows.find((row) => row[epochColumn] <= currentEpoch && row[lossColumn] <= rows[0][lossColumn] / 10)?.[
      epochColumn
    ] ?? Infinity
  );
}
