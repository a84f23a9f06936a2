/** Charts of a Hopfield network's energy at each step. */

import type { Run, Visualization } from "../api/types.ts";
import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { formatNumber } from "../lib/number-format.ts";
import { getPalette } from "../plot/colors.ts";
import { buildSeries } from "../plot/history-series.ts";
import { buildLineLegend, createLegendRenderer } from "../plot/legend.ts";
import type { Line } from "../plot/line-chart.ts";
import { createChartRenderer } from "../plot/line-chart.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";

/** Returns a function that renders the energy chart, whose x axis spans at least `minStepCount` steps. */
function createEnergyChart(root: HTMLElement, store: Store, minStepCount: number) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  store.watch(["run"], (run) =>
    setText(queryRequired(root, ".note"), `E = ${formatNumber(run.metrics.energy)}`),
  );

  return (run: Run, buildLines: (end: number) => Line[]) =>
    render(() => {
      const end = Math.max(minStepCount, run.end);
      const lines = buildLines(end);

      showLegend(buildLineLegend(lines));
      const x = { title: store.get("timeLabels").name, range: [0, end], format: ",~f" };
      return { lines, x, y: { format: ".3~g", hoverFormat: ".4~g" } };
    });
}

/** Plots the energy, with the target pattern's energy as a reference line. */
export function mountRecallEnergy(
  root: HTMLElement,
  store: Store<SharedState & { memories: Visualization }>,
) {
  const render = createEnergyChart(root, store, 100);
  store.watch(
    ["history", "run", "memories", "theme"],
    (history, run, { info: { energies, wanted: targetIndex } }) => {
      const { foreground, classes } = getPalette();
      const targetStyle = { name: t("target pattern"), color: classes[1], dash: "4px,3px" };
      render(run, (end) => [
        ...buildSeries(history, run, "energy", { name: t("network state"), color: foreground }),
        { ...targetStyle, x: [0, end], y: [energies[targetIndex], energies[targetIndex]] },
      ]);
    },
  );
}

/** Plots the total energy and its three terms. */
export function mountTourEnergy(root: HTMLElement, store: Store) {
  const render = createEnergyChart(root, store, 500);
  store.watch(["history", "run", "theme"], (history, run) => {
    const { foreground, classes } = getPalette();
    const dash = "4px,3px";
    render(run, () => [
      ...buildSeries(history, run, "energy", { name: t("total"), color: foreground }),
      ...buildSeries(history, run, "travel", { name: t("distance"), color: classes[1], dash }),
      ...buildSeries(history, run, "doubt", { name: t("binarization"), color: classes[2], dash }),
      ...buildSeries(history, run, "rules", { name: t("constraints"), color: classes[0], dash }),
    ]);
  });
}
