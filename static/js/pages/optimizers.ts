import { mountComparisonModel } from "../labs/optimizers/comparison-model.ts";
import { mountFitPlot } from "../labs/optimizers/fit-plot.ts";
import { mountOptimizerLosses } from "../labs/optimizers/losses.ts";
import { mountOptimizerSettings } from "../labs/optimizers/optimizer-settings.ts";
import { mountResultsTable } from "../labs/optimizers/results-table.ts";
import { toComparisonSpec } from "../labs/optimizers/spec-builders.ts";
import type { OptimizersState } from "../labs/optimizers/state.ts";
import { mountSurfacePicker } from "../labs/optimizers/surface-picker.ts";
import { mountSurfacePlot } from "../labs/optimizers/surface-plot.ts";
import { mountOptimizerUpdate } from "../labs/optimizers/update.ts";
import { initLab } from "../shell/lab.ts";

export const { store, actions } = initLab<OptimizersState>({
  kind: "comparison",
  completeSpec: toComparisonSpec,
  visualizations: [],
  views: {
    "optimizer-lab": mountComparisonModel,
    surface: mountSurfacePicker,
    course: mountSurfacePlot,
    standings: mountResultsTable,
    entrant: mountOptimizerSettings,
    losses: mountOptimizerLosses,
    fitting: mountFitPlot,
    update: mountOptimizerUpdate,
  },
});
