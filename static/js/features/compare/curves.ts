import type { RunHistory, Setup, Spec } from "../../api/types.ts";
import { bindTabs, bindToggle } from "../../controls/toggles.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { isAccuracy } from "../../lib/number-format.ts";
import {
  buildSeries,
  createAccuracyAxis,
  createEpochAxis,
  createLossAxis,
  createProgressMarkers,
} from "../../plot/history-series.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Band, Chart, Line } from "../../plot/line-chart.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import type { Grouping, RunGroup } from "./grouping.ts";
import type { ComparisonRun } from "./metrics.ts";
import { getGroupHistory, getRunColor } from "./metrics.ts";
import type { ComparisonStore } from "./state.ts";

/** Dash patterns by color index, so that lines differ by more than color. */
const DASH_PATTERNS = [undefined, undefined, "7px,3px", "2px,3px"];

/** Plots one curve per run group, with a band over its seeds. Sets the store's `metric`. */
export function mountComparisonCurves(root: HTMLElement, store: ComparisonStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const [, validationTab, testTab] = bindTabs(root, store, "part");
  const [, accuracyTab] = bindTabs(root, store, "measure");
  const logButton = bindToggle(root, store, "logScale");

  let previousRuns: Spec[] | undefined;
  store.watch(["setup", "part", "measure"], ({ columns, spec }: Setup, split, measure) => {
    const hasValidation = [...spec.runs.keys()].every((index) =>
      columns.includes(`${index}.validation_loss`),
    );
    // A new comparison selects the validation split, so that runs are ranked by validation score.
    if (hasValidation && !isJsonEqual(spec.runs, previousRuns)) split = "validation";
    previousRuns = spec.runs;
    validationTab.hidden = !hasValidation;
    testTab.hidden = !columns.some((name) => name.endsWith("test_loss"));
    accuracyTab.hidden = !columns.some(isAccuracy);
    const isHidden: Record<string, boolean> = { test: Boolean(testTab.hidden), validation: !hasValidation };
    const selection = {
      part: isHidden[split] ? "train" : split,
      measure: accuracyTab.hidden ? "loss" : measure,
    };
    logButton.hidden = selection.measure !== "loss";
    store.set({ ...selection, metric: `${selection.part}_${selection.measure}` });
  });

  store.watch(
    ["history", "run", "grouping", "metric", "logScale", "hoveredIndex", "theme"],
    (history, run, grouping: Grouping, metric, isLogScale, hoveredIndex) => {
      // Plot one grid row at a time, because all the curves together are unreadable.
      const row = grouping.runGroups.find(({ members }) => members.includes(hoveredIndex))?.row;
      const runGroups = grouping.runGroups.filter((runGroup) => runGroup.row === row);
      const columnAxis = grouping.seedCount === 1 && grouping.grid?.[0];
      const namedGroups = columnAxis
        ? runGroups.map((runGroup) => ({ ...runGroup, name: columnAxis.names[runGroup.colorIndex] }))
        : runGroups;
      setText(queryRequired(root, ".explanation"), describeCurves(grouping, hoveredIndex));
      showLegend([
        columnAxis ? columnAxis.label : grouping.variedLabel,
        ...namedGroups.map(createLegendItem),
      ]);
      if (run.members) render(() => buildChart(history, run, namedGroups, metric, isLogScale));
    },
  );
}

function getDashPattern({ colorIndex }: RunGroup) {
  return DASH_PATTERNS[colorIndex % DASH_PATTERNS.length];
}

function createLegendItem(runGroup: RunGroup): LegendItem {
  return {
    name: runGroup.name,
    shape: getDashPattern(runGroup) ? "dashes" : "line",
    fill: getRunColor(runGroup),
  };
}

function describeCurves({ seedCount, grid }: Grouping, hoveredIndex: number) {
  if (seedCount > 1)
    return t("Line: the median of {seeds} seeds. Band: from the best to the worst.", { seeds: seedCount });
  if (!grid) return "";
  const { label, names, valueIndices } = grid[1];
  return t("The row with {setting} {value}. Point at another to see its curves.", {
    setting: label,
    value: names[valueIndices[hoveredIndex]],
  });
}

function buildChart(
  history: RunHistory,
  run: ComparisonRun,
  runGroups: RunGroup[],
  metric: string,
  isLogScale: boolean,
): Chart {
  const lines: Line[] = [];
  const bandEdges: Line[] = [];
  const bands: Band[] = [];
  for (const runGroup of runGroups) {
    const groupHistory = getGroupHistory(history, run, runGroup, metric);
    if (!groupHistory) continue;
    const style = { name: runGroup.name, color: getRunColor(runGroup), dash: getDashPattern(runGroup) };
    const [median, [low], [high]] = ["median", "low", "high"].map((name) =>
      buildSeries(groupHistory.history, groupHistory.run, name, style),
    );
    const divergedMembers = runGroup.members
      .map((index) => run.members[index])
      .filter(({ state }) => state === "diverged");
    const endEpoch =
      divergedMembers.length === runGroup.members.length
        ? Math.max(...divergedMembers.map(({ epoch }) => epoch))
        : Infinity;
    lines.push(...median.filter(({ x }) => x[0] <= endEpoch).map((line) => truncateLine(line, endEpoch)));
    if (runGroup.members.length === 1) continue;
    bands.push({ x: low.x, low: low.y, high: high.y, color: style.color });
    bandEdges.push(low, high);
  }
  const marks = createProgressMarkers(run);
  const allLines = [...lines, ...bandEdges];
  const y = isAccuracy(metric)
    ? createAccuracyAxis(allLines)
    : createLossAxis(clampLosses(allLines, isLogScale), isLogScale);
  return { lines, bands, marks, x: createEpochAxis(lines), y };
}

/** Drops the points after `endEpoch`, where the history only repeats a stopped run's last values. */
function truncateLine(line: Line, endEpoch: number) {
  const length = line.x.findLastIndex((epoch) => epoch <= endEpoch) + 1;
  return { ...line, x: line.x.slice(0, length), y: line.y.slice(0, length) };
}

/**
 * Caps losses at a multiple of the largest initial loss, so that a diverging run does not flatten the other
 * curves.
 */
function clampLosses(lines: Line[], isLogScale: boolean) {
  const initialLosses = lines.filter(({ isFaded }) => !isFaded).map(({ y }) => y[0]);
  const maxLoss = (isLogScale ? 30 : 2) * Math.max(...initialLosses);
  return lines.map((line) => ({ ...line, y: line.y.map((loss) => Math.min(loss, maxLoss)) }));
}
