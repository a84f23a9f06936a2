import { addComparisons } from "../features/compare/lazy-loader.ts";
import { mountDrawingTool } from "../features/custom-data/drawing-tool.ts";
import { mountEvaluation } from "../features/custom-data/evaluation.ts";
import { mountPrediction } from "../features/custom-data/predict.ts";
import { mountSliceSelector } from "../features/custom-data/slice-selector.ts";
import type { CustomDataState } from "../features/custom-data/state.ts";
import { importPlaygroundUrl } from "../features/custom-data/tf-playground-import.ts";
import { mountUploadDialog } from "../features/custom-data/upload-dialog.ts";
import { mountNetworkEditor } from "../features/network-editor/index.ts";
import type { NetworkEditorState } from "../features/network-editor/state.ts";
import { queryRequired } from "../lib/dom.ts";
import { mountDatasetPanel } from "../panels/dataset.ts";
import { mountDecisionBoundary } from "../panels/decision-boundary.ts";
import { mountDiagnostics } from "../panels/diagnostics.ts";
import { mountLearningCurves } from "../panels/learning-curves.ts";
import { mountLossLandscape } from "../panels/loss-landscape.ts";
import { mountTrainingSettings } from "../panels/training-settings.ts";
import { initLab } from "../shell/lab.ts";

const importedState = await importPlaygroundUrl();
const lab = initLab<NetworkEditorState & CustomDataState>({
  kind: "network",
  visualizations: [
    ...["points", "inputs", "boundary", "units", "weights", "landscape", "position", "health"],
    ...["columns", "verdicts", "prediction"],
  ],
  panels: {
    units: ["network"],
    gradients: ["network"],
    landscape: ["landscape"],
    position: ["landscape"],
  },
  views: {
    data: mountDatasetPanel,
    training: mountTrainingSettings,
    network: mountNetworkEditor,
    boundary: mountDecisionBoundary,
    curves: mountLearningCurves,
    landscape: mountLossLandscape,
    health: mountDiagnostics,
    pen: mountDrawingTool,
    slice: mountSliceSelector,
    verdicts: mountEvaluation,
    predict: mountPrediction,
    tables: mountUploadDialog,
  },
});
lab.store.set(importedState);

export const { store, actions } = lab;
export const comparison = await addComparisons(lab, queryRequired(document, ".playground"));
