import { mountPerceptronData } from "../../labs/neurons/perceptron-data.ts";
import { mountPerceptronPlot } from "../../labs/neurons/perceptron-plot.ts";
import { mountConvergence, mountPerceptronUpdate } from "../../labs/neurons/perceptron-update.ts";
import type { NeuronsState } from "../../labs/neurons/state.ts";
import { t } from "../../lib/i18n.ts";
import { STEP_LABELS } from "../../run/time-labels.ts";
import { initLab } from "../../shell/lab.ts";

// Start at step 4, because w is zero at step 0 and there is no boundary to draw.
if (!location.hash) history.replaceState(null, "", "#replay=(epoch:4,step:4,loss:null,edits:[])");

export const { store, actions } = initLab<NeuronsState>({
  kind: "perceptron",
  visualizations: ["separation", "correction"],
  views: {
    sets: mountPerceptronData,
    plane: mountPerceptronPlot,
    update: mountPerceptronUpdate,
    mistakes: mountConvergence,
  },
});
const timeLabels = {
  name: t("Updates"),
  about: t("The number of weight updates, one for each misclassified point."),
  stepTooltip: t("Update the weights on the next misclassified point."),
};
store.set({ timeLabels: { ...STEP_LABELS, ...timeLabels }, speed: 5 });
