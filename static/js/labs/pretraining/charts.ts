/** Charts of both networks' performance and of each layer's reconstruction loss. */

import type { RunStage } from "../../api/types.ts";
import { bindTabs } from "../../controls/toggles.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, formatPercent } from "../../lib/number-format.ts";
import { getPalette } from "../../plot/colors.ts";
import { buildSeries, createEpochAxis, createLossAxis } from "../../plot/history-series.ts";
import type { Line, Marker } from "../../plot/line-chart.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import { listVariants } from "./stages.ts";
import type { PretrainingStore } from "./state.ts";

/** The x axis initially extends this many epochs into fine-tuning. */
const INITIAL_FINE_TUNING_EPOCHS = 30;

export function mountPerformanceChart(root: HTMLElement, store: PretrainingStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"), 0.08);
  bindTabs(root, store, "measure");

  store.watch(
    ["history", "run", "setup", "measure", "theme"],
    (history, run, { facts: metadata, spec }, measure) => {
      const [supervisedStartEpoch, fineTuningEpoch] = [metadata.labels_from, metadata.stages.at(-1).epoch];
      const [isLoss, split] = [measure === "loss", run.metrics.test_loss == null ? "train" : "test"];
      setText(
        queryRequired(root, "h2"),
        split === "test" ? t("Test performance") : t("On the training images"),
      );
      for (const { variant, prefix } of listVariants())
        setText(
          queryRequired(root, `.${variant} dd`),
          (isLoss ? formatNumber : formatPercent)(run.metrics[`${prefix}${split}_${measure}`]),
        );

      render(() => {
        // Neither network trains on labels before this epoch, so there is nothing to plot.
        const start = spec.head_start ? 0 : supervisedStartEpoch;
        const lines = listVariants().flatMap(({ prefix, name, color }) =>
          buildSeries(history, run, `${prefix}${split}_${measure}`, { name, color }).map((line) =>
            filterLine(line, (epoch) => epoch >= start),
          ),
        );
        const end = Math.max(fineTuningEpoch + INITIAL_FINE_TUNING_EPOCHS, run.end);
        return {
          lines,
          marks: [{ x: fineTuningEpoch, text: t("Fine-tuning"), color: getPalette().borderStrong }],
          x: { ...createEpochAxis([]), range: [start, end] },
          y: isLoss ? createLossAxis(lines, false) : { range: [0, 1.02], format: ".0%", hoverFormat: ".1%" },
        };
      });
    },
  );
}

export function mountReconstructionChart(root: HTMLElement, store: PretrainingStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"), 0.08);
  store.watch(["history", "run", "setup", "theme"], (history, run, { facts: metadata, spec }) =>
    render(() => {
      const { accent, borderStrong } = getPalette();
      const stages: RunStage[] = metadata.stages.filter(({ values }: RunStage) => values.number);
      const lines = stages.flatMap(({ epoch: start, label, values }) =>
        buildSeries(history, run, "rebuild_loss", { name: t(label, values), color: accent }).map((line) =>
          filterLine(line, (epoch) => (epoch > start || !start) && epoch <= start + spec.pretraining.epochs),
        ),
      );
      const marks: Marker[] = stages.map(({ epoch, values }) => ({
        x: epoch,
        text: `${values.number}`,
        color: borderStrong,
      }));
      const x = { ...createEpochAxis([]), range: [0, Math.max(1, metadata.labels_from)] };
      return { lines, marks, x, y: createLossAxis(lines, true) };
    }),
  );
}

function filterLine(line: Line, predicate: (x: number) => boolean): Line {
  const isIncluded = (_: number, index: number) => predicate(line.x[index]);
  return { ...line, x: line.x.filter(isIncluded), y: line.y.filter(isIncluded) };
}
