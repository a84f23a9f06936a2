import type { Run, RunHistory } from "../api/types.ts";
import { bindTabs, bindToggle } from "../controls/toggles.ts";
import { queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { getPalette } from "../plot/colors.ts";
import {
  buildSeries,
  createAccuracyAxis,
  createEditMarkers,
  createEpochAxis,
  createLossAxis,
  createProgressMarkers,
} from "../plot/history-series.ts";
import { buildLineLegend, createLegendRenderer } from "../plot/legend.ts";
import type { Chart } from "../plot/line-chart.ts";
import { createChartRenderer } from "../plot/line-chart.ts";
import { haveComparableLosses } from "../run/loss-scale.ts";
import type { Store } from "../state/store.ts";

/** Plots the loss or accuracy per epoch. */
export function mountLearningCurves(root: HTMLElement, store: Store) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const hint = queryRequired(root, ".hint");
  const [, accuracyTab] = bindTabs(root, store, "measure");
  const logButton = bindToggle(root, store, "logScale");
  store.set({ pinned: null });

  store.watch(
    ["history", "run", "setup", "measure", "logScale", "pinned", "theme"],
    (history, run, setup, selectedMeasure, isLogScale, pinned) => {
      const hasAccuracy = history.columns.includes("train_accuracy");
      if (!hasAccuracy) store.set({ measure: "loss" });
      const measure = hasAccuracy ? selectedMeasure : "loss";
      accuracyTab.hidden = !hasAccuracy;
      logButton.hidden = measure !== "loss";
      hint.hidden = run.end > 0 || run.state !== "paused";
      render(() => {
        const isComparable =
          pinned && (measure !== "loss" || haveComparableLosses([pinned.facts, setup.facts]));
        const chart = buildChart(
          history,
          run,
          setup.marks,
          measure,
          isLogScale,
          isComparable ? pinned : null,
        );

        showLegend(buildLineLegend(chart.lines));
        return chart;
      });
    },
  );
}

/** Builds the chart of `measure` per epoch. `pinned` is an earlier run to plot as a baseline. */
function buildChart(
  history: RunHistory,
  run: Run,
  editEpochs: number[],
  measure: string,
  isLogScale: boolean,
  pinned: { history: RunHistory; run: Run } | null,
): Chart {
  const { foreground, accent, classes } = getPalette();
  const validationStyle = { name: t("validation"), color: classes[2], dash: "2px,2px" };
  const pinnedStyle = { name: t("pinned"), color: classes[6] };
  const lines = [
    ...(pinned ? buildSeries(pinned.history, pinned.run, `train_${measure}`, pinnedStyle) : []),
    ...buildSeries(history, run, `train_${measure}`, { name: t("training"), color: foreground }),
    ...buildSeries(history, run, `test_${measure}`, { name: t("test"), color: accent, dash: "4px,2px" }),
    ...buildSeries(history, run, `validation_${measure}`, validationStyle),
  ];
  const x = createEpochAxis(lines);

  return {
    lines,
    marks: [...createEditMarkers(editEpochs, x.range[1]), ...createProgressMarkers(run)],
    x,
    y: measure === "loss" ? createLossAxis(lines, isLogScale) : createAccuracyAxis(lines),
  };
}
