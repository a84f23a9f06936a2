import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Grouping } from "./grouping.ts";
import { formatDifference } from "./spec-diff.ts";
import type { ComparisonStore } from "./state.ts";

const TITLES: Record<Grouping["view"], string> = {
  pair: t("Side by side"),
  race: t("Optimizer comparison"),
  sweep: t("Sweep"),
  seeds: t("Variance across seeds"),
};

/** Describes the comparison and selects its layout. */
export function mountComparisonHeading(root: HTMLElement, store: ComparisonStore) {
  store.watch(["grouping"], (grouping: Grouping) => {
    root.dataset.view = grouping.view === "race" && grouping.seedCount > 1 ? "sweep" : grouping.view;
    setText(queryRequired(root, "h2"), TITLES[grouping.view]);
    setText(queryRequired(root, ".difference"), describeComparison(grouping));
  });
}

function describeComparison({ view, differences, seedCount }: Grouping) {
  if (!differences.length) return t("These runs have the same settings.");
  if (view === "seeds")
    return t(
      "One configuration, {seeds} seeds. A seed determines the data, the initial weights and the batches.",
      {
        seeds: seedCount,
      },
    );
  const variedSettings = differences.filter(({ id }) => seedCount === 1 || id !== "seed");
  const changes = variedSettings
    .map((difference) => (view === "pair" ? formatDifference(difference) : difference.label))
    .join(t("; "));
  if (view === "pair")
    return t("{changes}. All else is the same, and both train from the start.", { changes });
  const sentence = t("The runs differ only in: {changes}.", { changes });
  if (view !== "race" || seedCount > 1) return sentence;
  return `${sentence} ${t("All start from the same weights and see the same batches.")}`;
}
