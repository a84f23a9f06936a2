import { applySigmoidDefaults } from "../../labs/neurons/defaults.ts";
import { mountErrorSurface, mountSigmoidFit, mountSigmoidParameters } from "../../labs/neurons/sigmoid.ts";
import type { NeuronsState } from "../../labs/neurons/state.ts";
import { STEP_LABELS } from "../../run/time-labels.ts";
import { initLab } from "../../shell/lab.ts";

export const { store, actions } = initLab<NeuronsState>({
  kind: "surface",
  completeSpec: applySigmoidDefaults,
  visualizations: ["heights", "fit", "update"],
  views: { knobs: mountSigmoidParameters, fit: mountSigmoidFit, ground: mountErrorSurface },
});
store.set({ timeLabels: STEP_LABELS });
