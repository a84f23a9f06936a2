import { formatMetric, getMetric } from "../../api/lab-catalog.ts";
import type { Run, RunHistory } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { isAccuracy } from "../../lib/number-format.ts";
import { throttleByCpuShare } from "../../lib/throttle.ts";
import { haveComparableLosses } from "../../run/loss-scale.ts";
import type { Grouping, RunGroup } from "./grouping.ts";
import { createSwatch } from "./member-grid.ts";
import type { ComparisonRun } from "./metrics.ts";
import { findConvergenceEpoch, getScore, summarizeValues } from "./metrics.ts";
import type { ComparisonStore } from "./state.ts";

type GroupResult = ReturnType<typeof summarizeGroup>;

/**
 * Ranks the run groups from best to worst by the plotted metric. An optimizer comparison is ranked by epochs
 * to converge, because its scores at a single epoch are noisy.
 */
export function mountRanking(root: HTMLElement, store: ComparisonStore) {
  const throttle = throttleByCpuShare(0.02);
  store.watch(
    ["history", "run", "grouping", "metric", "setup"],
    (history, run: ComparisonRun, grouping: Grouping, plottedMetric, { facts: metadata }) => {
      if (!run.members) return;
      const isComparable = isAccuracy(plottedMetric) || haveComparableLosses(metadata.members);
      const accuracyMetric = plottedMetric.replace("loss", "accuracy");
      const hasAccuracy = run.members.every(({ metrics }) => metrics[accuracyMetric] != null);
      const metric = !isComparable && hasAccuracy ? accuracyMetric : plottedMetric;
      const isRanked = isComparable || hasAccuracy;
      throttle(() => {
        const results = grouping.runGroups.map((runGroup) => summarizeGroup(runGroup, history, run, metric));
        const ranksByConvergence =
          grouping.view === "race" && grouping.seedCount === 1 && !metric.startsWith("validation");
        const sign = getMetric(metric).is_higher_better ? -1 : 1;
        /** Orders results from best to worst. Infinity − Infinity is NaN, which counts as a tie. */
        const compareResults = (a: GroupResult, b: GroupResult) =>
          (ranksByConvergence && a.convergenceEpoch - b.convergenceEpoch) ||
          sign * (a.median - b.median) ||
          0;
        if (isRanked) results.sort(compareResults);
        const rows = results.map((result) => {
          const rank = results.findIndex((other) => !compareResults(other, result)) + 1;
          return createRow(result, isRanked ? String(rank) : "–", metric);
        });
        root.classList.toggle("by-convergence", ranksByConvergence);
        setText(queryRequired(root, ".varied"), grouping.variedLabel);
        queryRequired(root, "tbody").replaceChildren(...rows);
        setText(queryRequired(root, "th.metric"), getMetric(metric).label);
        const incomparableLossNote = isRanked
          ? t("These runs use different loss functions, so they are ranked by accuracy.")
          : t("These runs use different loss functions, so they cannot be ranked by loss.");
        setText(
          queryRequired(root, ".explanation"),
          isComparable ? describeSignificance(results, grouping.seedCount, run) : incomparableLossNote,
        );
      });
    },
  );
}

function summarizeGroup(runGroup: RunGroup, history: RunHistory, run: ComparisonRun, metric: string) {
  return {
    runGroup,
    ...summarizeValues(runGroup.members.map((index) => getScore(run.members[index], metric))),
    convergenceEpoch: summarizeValues(
      runGroup.members.map((index) => findConvergenceEpoch(history, run, index)),
    ).median,
    divergedCount: runGroup.members.filter((index) => run.members[index].state === "diverged").length,
  };
}

function createRow(
  { runGroup, low, median, high, convergenceEpoch, divergedCount }: GroupResult,
  rank: string,
  metric: string,
) {
  const formatScore = (score: number) =>
    Number.isFinite(score) ? formatMetric(metric, score) : divergedCount ? t("diverged") : "–";
  const rangeText =
    runGroup.members.length > 1 && t("{low} to {high}", { low: formatScore(low), high: formatScore(high) });
  return createElement(
    "tr",
    {},
    createElement("td", {}, rank),
    createElement("th", { scope: "row" }, createSwatch(runGroup.colorIndex), runGroup.name),
    createElement(
      "td",
      { class: "score" },
      formatScore(median),
      " ",
      rangeText && createElement("small", {}, rangeText),
    ),
    createElement(
      "td",
      { class: "convergence-time" },
      Number.isFinite(convergenceEpoch) ? String(Math.round(convergenceEpoch)) : "–",
    ),
  );
}

/** Describes whether the gap between the top two groups could be due to the seed. */
function describeSignificance([first, second]: GroupResult[], seedCount: number, { step }: Run) {
  if (!step) return "";
  if (!second)
    return t(
      "Only the seed differs here. A difference between two configurations that is smaller than this range proves little.",
    );
  if (seedCount === 1) return t("With one seed, a small difference may be random variation.");
  const names = { first: first.runGroup.name, second: second.runGroup.name };
  if (first.high < second.low || second.high < first.low)
    return t("{first} beats {second} on every seed.", names);
  return t("The ranges of {first} and {second} overlap, so their order may be random variation.", names);
}
