import { getErrorMessage, requestJson } from "../../api/client.ts";
import { bindToggle } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import type { HopfieldStore } from "./state.ts";

const LOADS = [0.02, 0.06, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.23, 0.26, 0.3, 0.35];
const UNIT_COUNTS = [100, 400];
const HEBB_CAPACITY = 0.138; // Patterns per unit, in the limit of a large network.

export type Curve = { units: number; recalled: number[] };

/**
 * Plots the recall rate against the number of random patterns per unit. The server measures one point per
 * request.
 */
export function mountCapacity(root: HTMLElement, store: HopfieldStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let latestRequestKey = "";
  bindToggle(root, store, "showLargeNetwork");
  bindToggle(root, store, "useNoisyCue");

  /**
   * Requests the recall rate at each of LOADS, and stores the curves. Stops as soon as a newer measurement
   * starts.
   */
  async function measureCapacity(unitCounts: number[], settings: object) {
    const requestKey = latestRequestKey;
    const curves: Curve[] = unitCounts.map((units) => ({ units, recalled: [] }));
    for (const { units, recalled } of curves) {
      for (const load of LOADS) {
        const response = await requestJson("POST", "/capacity", { ...settings, units, per_unit: load });
        if (requestKey !== latestRequestKey) return;
        recalled.push(response.recalled);
        store.set({ capacityCurves: structuredClone(curves) });
      }
    }
  }

  store.watch(
    ["setup", "showLargeNetwork", "useNoisyCue"],
    ({ spec: { rule, seed } }, showLargeNetwork, useNoisyCue) => {
      const requestKey = String([rule, seed, showLargeNetwork, useNoisyCue]);
      if (requestKey === latestRequestKey) return;
      latestRequestKey = requestKey;
      measureCapacity(UNIT_COUNTS.slice(0, showLargeNetwork ? 2 : 1), {
        rule,
        seed,
        flip_share: useNoisyCue ? 0.1 : 0,
      }).catch((error) => {
        latestRequestKey = "";
        showLegend([getErrorMessage(error)]);
      });
    },
  );
  store.watch(["capacityCurves", "setup", "theme"], (curves: Curve[], { spec, facts }) => {
    const { foreground, classes } = getPalette();
    const lines = curves.map(({ units, recalled }, index) => ({
      name: t("{units} units", { units }),
      ...{ x: LOADS.slice(0, recalled.length), y: recalled, color: classes[index + 1] },
    }));
    const currentLoad = (spec.memories.length + spec.random) / facts.units;
    const marks = [{ x: currentLoad, text: t("this network"), color: foreground }];
    if (spec.rule === "hebb")
      marks.push({
        x: HEBB_CAPACITY,
        text: Math.abs(currentLoad - HEBB_CAPACITY) < 0.04 ? "" : "0.14",
        color: classes[0],
      });
    showLegend(lines.map(({ name, color }) => ({ name, shape: "line", fill: color })));
    render(() => ({
      ...{ lines, marks },
      x: { title: t("Patterns per unit"), range: [0, Math.max(currentLoad + 0.02, ...LOADS)] },
      y: { range: [0, 1.03], format: ".0%" },
    }));
  });
}
