import { bindToggle } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { getMinMax } from "../../lib/number-format.ts";
import { getPalette } from "../../plot/colors.ts";
import { buildSeries, createEditMarkers, createEpochAxis } from "../../plot/history-series.ts";
import type { Axis, Chart, Line } from "../../plot/line-chart.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import type { Comparison } from "./comparison-model.ts";
import type { OptimizersState, OptimizersStore } from "./state.ts";

/** Plots every member's loss. */
export function mountOptimizerLosses(root: HTMLElement, store: OptimizersStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"), 0.08);
  const logButton = bindToggle(root, store, "logScale");

  store.watch(
    ["comparison", "lossSurface", "logScale", "timeLabels", "theme"],
    (comparison, lossSurface, logScale, timeLabels) => {
      const supportsLogScale = lossSurface.low >= 0;
      logButton.hidden = !supportsLogScale;
      render(() =>
        buildChart(
          comparison,
          store.get("setup").marks,
          timeLabels.name,
          lossSurface,
          logScale && supportsLogScale,
        ),
      );
    },
  );
}

function buildChart(
  { members, run, fullHistory }: Comparison,
  editEpochs: number[],
  title: string,
  lossSurface: OptimizersState["lossSurface"],
  isLogScale: boolean,
): Chart {
  const { classes, foreground } = getPalette();
  const lines = members.flatMap(({ index, letter, name, colorIndex, metrics }) => {
    const column = `${index}.train_loss`;
    const style = { name: `${letter} ${name}`, color: classes[colorIndex] };
    return buildSeries(fullHistory, { at: run.at, metrics: { [column]: metrics.train_loss } }, column, style);
  });
  const x = { ...createEpochAxis(lines), title };
  const hasPreview = run.at > 0 && lines.some(({ isFaded }) => isFaded);
  const currentStepMarks = hasPreview ? [{ x: run.at, text: t("now"), color: foreground }] : [];
  // Before the run starts, only the preview is visible, so draw it dashed instead of faded.
  const displayedLines = run.at
    ? lines
    : lines.map((line) => (line.isFaded ? { ...line, isFaded: false, dash: "3px,2px" } : line));
  return {
    lines: displayedLines,
    marks: [...createEditMarkers(editEpochs, x.range[1]), ...currentStepMarks],
    x,
    y: buildLossAxis(lines, lossSurface, isLogScale),
  };
}

/** Limits the range, so that a member that diverges or reaches 10⁻³⁰ does not flatten the other curves. */
function buildLossAxis(
  lines: Line[],
  { low: minLoss, goal }: { low: number; goal: number | null },
  isLogScale: boolean,
): Axis {
  const [lowest, highest] = getMinMax(lines.flatMap(({ y }) => y).filter((loss) => loss > 0 || !isLogScale));
  const [, initialLoss] = getMinMax(lines.filter(({ isFaded }) => !isFaded).map(({ y }) => y[0]));
  const lossRange = Math.abs(initialLoss - minLoss) || 1;
  const low = Math.max(lowest, isLogScale ? (goal || lossRange * 1e-5) / 10 : minLoss - lossRange / 2);
  const high = Math.min(highest, initialLoss + lossRange * (isLogScale ? 100 : 1));
  const range = isLogScale ? [low / 2, high * 2] : [low - lossRange / 20, high + lossRange / 20];
  return {
    log: isLogScale,
    range: low < high ? range : undefined,
    format: isLogScale && low <= 2e-5 ? ".0e" : ".3~g",
    hoverFormat: ".4~g",
  };
}
