import { applyTowerDefaults } from "../../labs/neurons/defaults.ts";
import type { NeuronsState } from "../../labs/neurons/state.ts";
import { mountTargetCurve } from "../../labs/neurons/target-curve.ts";
import {
  mountConstructedNetwork,
  mountLossBySize,
  mountTowerDetail,
  mountTrainedNetwork,
} from "../../labs/neurons/universal-approximation.ts";
import { initLab } from "../../shell/lab.ts";

export const { store, actions } = initLab<NeuronsState>({
  kind: "network",
  completeSpec: applyTowerDefaults,
  visualizations: ["towers", "boundary"],
  views: {
    sketch: mountTargetCurve,
    built: mountConstructedNetwork,
    trained: mountTrainedNetwork,
    tower: mountTowerDetail,
    errors: mountLossBySize,
  },
});
