import type { Run, RunHistory } from "../../api/types.ts";
import { bindTabs, bindToggle } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import { getPalette } from "../../plot/colors.ts";
import {
  buildSeries,
  createEditMarkers,
  createEpochAxis,
  createLossAxis,
  createProgressMarkers,
} from "../../plot/history-series.ts";
import { buildLineLegend, createLegendRenderer } from "../../plot/legend.ts";
import type { Line } from "../../plot/line-chart.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import { getLossTerms } from "./loss-terms.ts";
import type { AutoencoderStore } from "./state.ts";

/**
 * Plots the loss and its terms per epoch with PCA's error as a baseline, or the loss on corrupted and noise
 * inputs.
 */
export function mountLossCurves(root: HTMLElement, store: AutoencoderStore) {
  const renderChart = createChartRenderer(queryRequired(root, ".chart"));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  bindTabs(root, store, "lossView");
  bindToggle(root, store, "logScale");
  store.set({ pinned: null });

  function render() {
    const [history, run, setup] = [store.get("history"), store.get("run"), store.get("setup")];
    const [view, isLogScale] = [store.get("lossView"), store.get("logScale")];
    if (!history) return;
    queryRequired(root, ".hint").hidden = run.end > 0 || run.state !== "paused";
    renderChart(() => {
      const lines =
        view === "trials"
          ? buildRobustnessSeries(history, run)
          : buildLossSeries(history, run, store.get("pinned"));
      const x = createEpochAxis(lines);
      if (view !== "trials") lines.push(...buildPcaBaseline(store.get("floor")?.info, x.range));

      showLegend(buildLineLegend(lines));

      return {
        lines,
        marks: [...createEditMarkers(setup.marks, x.range[1]), ...createProgressMarkers(run)],
        x,
        y: createLossAxis(lines, isLogScale),
      };
    });
  }
  store.watch(["history", "run", "setup", "lossView", "logScale", "pinned", "theme"], render);
  store.watch(["floor"], render);
}

function buildLossSeries(history: RunHistory, run: Run, pinned: { history: RunHistory; run: Run } | null) {
  const { foreground, accent, classes } = getPalette();
  const [, ...penalties] = getLossTerms();
  return [
    ...(pinned
      ? buildSeries(pinned.history, pinned.run, "train_loss", { name: t("pinned"), color: classes[6] })
      : []),
    ...buildSeries(history, run, "train_loss", { name: t("training"), color: foreground }),
    ...buildSeries(history, run, "test_loss", { name: t("test"), color: accent, dash: "4px,2px" }),
    ...buildSeries(history, run, "validation_loss", {
      name: t("validation"),
      color: getPalette().classes[2],
      dash: "2px,2px",
    }),
    ...penalties
      .flatMap(({ metric, name, color }) => buildSeries(history, run, metric, { name, color }))
      .filter(({ y }) => y.some(Boolean)),
  ];
}

function buildRobustnessSeries(history: RunHistory, run: Run) {
  const { foreground, classes } = getPalette();
  return [
    ...buildSeries(history, run, "train_loss", { name: t("training"), color: foreground }),
    ...buildSeries(history, run, "damaged_loss", {
      name: t("corrupted"),
      color: classes[8],
      dash: "7px,3px",
    }),
    ...buildSeries(history, run, "noise_loss", { name: t("pure noise"), color: classes[9], dash: "2px,3px" }),
  ];
}

/**
 * Returns a horizontal line at PCA's training loss, or [] if that loss is zero, which happens when the
 * component count equals the input count.
 */
function buildPcaBaseline(pcaInfo: { count?: number; train_loss?: number } | undefined, x: number[]): Line[] {
  const loss = pcaInfo?.train_loss ?? 0;
  const name = t("PCA with {count}: {loss}", { count: pcaInfo?.count, loss: formatNumber(loss) });
  return loss > 1e-6 ? [{ name, x, y: [loss, loss], color: getPalette().classes[2], dash: "7px,3px" }] : [];
}
