/** Converts a run's history to chart series. Any number of runs can share the axes. */

import type { Run, RunHistory } from "../api/types.ts";
import { t } from "../lib/i18n.ts";
import { getMinMax } from "../lib/number-format.ts";
import { getPalette } from "./colors.ts";
import type { Axis, Line, Marker } from "./line-chart.ts";

/** The minimum x range, so that the first few epochs are not stretched across the chart. */
const MIN_AXIS_EPOCHS = 10;

/**
 * Returns a metric's line up to the current epoch, plus a faded line beyond it after a rewind. Returns [] if
 * the run has no such metric.
 */
export function buildSeries(
  { columns, rows }: RunHistory,
  { at, metrics }: Pick<Run, "at" | "metrics">,
  metric: string,
  style: Omit<Line, "x" | "y">,
): Line[] {
  const [epochColumn, metricColumn] = [columns.indexOf("epoch"), columns.indexOf(metric)];
  if (metricColumn < 0) return [];
  const recorded = rows.map((row) => [row[epochColumn], row[metricColumn]]);
  // The history has no rows within an epoch and is downsampled as it grows, so the current point may be
  // missing.
  const current = recorded.find(([x]) => x === at) ?? [at, metrics[metric] ?? Number.NaN];
  const past = [...recorded.filter(([x]) => x < at), current];
  const future = [current, ...recorded.filter(([x]) => x > at)];
  const toLine = (points: number[][]) => ({
    ...style,
    x: points.map(([x]) => x),
    y: points.map(([, y]) => y),
  });
  return future.length > 1 ? [toLine(past), { ...toLine(future), isFaded: true }] : [toLine(past)];
}

export function createEpochAxis(lines: Line[]): Axis & { range: number[] } {
  const end = Math.max(MIN_AXIS_EPOCHS, ...lines.map(({ x }) => x[x.length - 1]));
  return { title: t("Epoch"), range: [0, end], format: ",~f", hoverFormat: ",.2~f" };
}

export function createLossAxis(lines: Line[], log: boolean): Axis {
  const [low, high] = getMinMax(lines.flatMap(({ y }) => y).filter((loss) => loss > 0));
  const range = log ? [low / 1.5, high * 1.5] : [0, high * 1.08];
  return { log, range: high > 0 ? range : undefined, format: ".3~g", hoverFormat: ".4~g" };
}

export function createAccuracyAxis(lines: Line[]): Axis {
  const [low] = getMinMax([0.5, ...lines.flatMap(({ y }) => y)]);
  return { range: [Math.max(0, low - 0.05), 1.02], format: ".0%", hoverFormat: ".1%" };
}

/**
 * Returns a marker for each edit. Overlapping markers are merged, because dragging a slider produces many
 * edits.
 */
export function createEditMarkers(editEpochs: number[], end: number): Marker[] {
  const epochsByBucket = new Map(editEpochs.map((epoch) => [Math.round((40 * epoch) / end), epoch]));
  return [...epochsByBucket.values()].map((x, index, epochs) => {
    const overlapsNextLabel = epochs[index + 1] - x < end / 10;
    return { x, text: overlapsNextLabel ? "" : t("edit"), color: getPalette().classes[0] };
  });
}

/** Marks the current epoch after a rewind, and the best epoch of early stopping. */
export function createProgressMarkers({ at, end, best_epoch }: Run): Marker[] {
  const { foreground, classes } = getPalette();
  const currentMarkers = at < end ? [{ x: at, text: t("now"), color: foreground }] : [];
  return best_epoch == null
    ? currentMarkers
    : [{ x: best_epoch, text: t("optimal"), color: classes[2] }, ...currentMarkers];
}
