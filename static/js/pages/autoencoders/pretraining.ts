import { mountPerformanceChart, mountReconstructionChart } from "../../labs/pretraining/charts.ts";
import { createLayersView } from "../../labs/pretraining/layers.ts";
import {
  mountArchitectureForm,
  mountSupervisedForm,
  mountUnsupervisedForm,
} from "../../labs/pretraining/settings.ts";
import type { PretrainingState } from "../../labs/pretraining/state.ts";
import { initLab } from "../../shell/lab.ts";

const [mountPretrainedLayers, mountBaselineLayers] = [
  createLayersView("pretrained"),
  createLayersView("random"),
];

export const { store, actions } = initLab<PretrainingState>({
  kind: "pretraining",
  visualizations: ["stages"],
  views: {
    shape: mountArchitectureForm,
    unlabelled: mountUnsupervisedForm,
    labelled: mountSupervisedForm,
    pretrained: mountPretrainedLayers,
    random: mountBaselineLayers,
    race: mountPerformanceChart,
    rebuilding: mountReconstructionChart,
  },
});
store.set({ speed: 5 });
