import { mountCapacity } from "../../labs/hopfield/capacity.ts";
import { mountCorruption, mountPatternPicker } from "../../labs/hopfield/pattern-picker.ts";
import { mountRecall } from "../../labs/hopfield/recall.ts";
import type { HopfieldState } from "../../labs/hopfield/state.ts";
import { mountStoredPatterns } from "../../labs/hopfield/stored-patterns.ts";
import { mountWeightMatrix } from "../../labs/hopfield/weight-matrix.ts";
import { t } from "../../lib/i18n.ts";
import { mountRecallEnergy } from "../../panels/energy-chart.ts";
import { STEP_LABELS } from "../../run/time-labels.ts";
import { initLab } from "../../shell/lab.ts";

export const { store, actions } = initLab<HopfieldState>({
  kind: "hopfield",
  visualizations: ["memories", "recollection", "couplings"],
  views: {
    shelf: mountPatternPicker,
    damage: mountCorruption,
    recall: mountRecall,
    stored: mountStoredPatterns,
    energy: mountRecallEnergy,
    couplings: mountWeightMatrix,
    capacity: mountCapacity,
  },
});
const timeLabels = {
  name: t("Updates"),
  about: t("The number of asynchronous unit updates so far."),
  stepTooltip: t("Update the next unit."),
  startHint: t("Press Play to recall."),
};
store.set({ timeLabels: { ...STEP_LABELS, ...timeLabels }, speed: 20 });
