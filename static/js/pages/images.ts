import { addComparisons } from "../features/compare/lazy-loader.ts";
import { mountImageDataset } from "../labs/images/data.ts";
import { mountLayerEditor } from "../labs/images/editor.ts";
import { mountFeatureMaps } from "../labs/images/feature-maps.ts";
import { mountInputImage } from "../labs/images/input-image.ts";
import { mountMisclassifications } from "../labs/images/misclassifications.ts";
import { applyImageDefaults } from "../labs/images/presets.ts";
import type { ImagesState } from "../labs/images/state.ts";
import { queryRequired } from "../lib/dom.ts";
import { mountDiagnostics } from "../panels/diagnostics.ts";
import { mountLearningCurves } from "../panels/learning-curves.ts";
import { mountTrainingSettings } from "../panels/training-settings.ts";
import { initLab } from "../shell/lab.ts";

const lab = initLab<ImagesState>({
  kind: "network",
  completeSpec: applyImageDefaults,
  // `guesses` is for the teacher's dashboard, which shows only visualizations that this page requests.
  visualizations: ["samples", "filters", "features", "mistakes", "guesses", "health"],
  panels: { filters: ["features"], features: ["features", "subject"], mistakes: ["mistakes"] },
  views: {
    data: mountImageDataset,
    training: mountTrainingSettings,
    editor: mountLayerEditor,
    features: mountFeatureMaps,
    subject: mountInputImage,
    mistakes: mountMisclassifications,
    curves: mountLearningCurves,
    health: mountDiagnostics,
  },
});

export const { store, actions } = lab;
export const comparison = await addComparisons(lab, queryRequired(document, ".images"));
