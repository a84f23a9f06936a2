import { mountCityLayouts, mountTspSettings } from "../../labs/tsp/cities.ts";
import { mountOptimalTour, mountTourMap } from "../../labs/tsp/map.ts";
import { mountOutputMatrix } from "../../labs/tsp/output-matrix.ts";
import { mountRandomRestarts } from "../../labs/tsp/random-restarts.ts";
import type { TspState } from "../../labs/tsp/state.ts";
import { t } from "../../lib/i18n.ts";
import { mountTourEnergy } from "../../panels/energy-chart.ts";
import { STEP_LABELS } from "../../run/time-labels.ts";
import { initLab } from "../../shell/lab.ts";

export const { store, actions } = initLab<TspState>({
  kind: "tour",
  visualizations: ["itinerary", "shortest"],
  views: {
    cities: mountCityLayouts,
    wiring: mountTspSettings,
    map: mountTourMap,
    best: mountOptimalTour,
    matrix: mountOutputMatrix,
    energy: mountTourEnergy,
    starts: mountRandomRestarts,
  },
});
store.set({
  timeLabels: { ...STEP_LABELS, startHint: t("Press Play to run it to convergence.") },
  speed: 200,
});
