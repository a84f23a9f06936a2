import { addComparisons } from "../../features/compare/lazy-loader.ts";
import { mountCellPanel } from "../../labs/recurrent/cell.ts";
import { mountGradientPanel } from "../../labs/recurrent/gradient.ts";
import {
  applyRecurrentDefaults,
  mountLayerSettings,
  mountTaskSettings,
} from "../../labs/recurrent/settings.ts";
import type { RecurrentState } from "../../labs/recurrent/state.ts";
import { mountUnrolledNetwork } from "../../labs/recurrent/unrolled.ts";
import { queryRequired } from "../../lib/dom.ts";
import { mountLearningCurves } from "../../panels/learning-curves.ts";
import { mountTrainingSettings } from "../../panels/training-settings.ts";
import { initLab } from "../../shell/lab.ts";

const lab = initLab<RecurrentState>({
  kind: "network",
  completeSpec: applyRecurrentDefaults,
  visualizations: ["steps", "lookback", "first_lookback"],
  panels: { steps: ["unrolled", "cell"] },
  views: {
    sequences: mountTaskSettings,
    layer: mountLayerSettings,
    training: mountTrainingSettings,
    unrolled: mountUnrolledNetwork,
    cell: mountCellPanel,
    gradient: mountGradientPanel,
    curves: mountLearningCurves,
  },
});

// Default to accuracy: 50% shows clearly that the network does not remember the first bit.
lab.store.set({ measure: "accuracy" });

export const { store, actions } = lab;
export const comparison = await addComparisons(lab, queryRequired(document, ".recurrent"));
