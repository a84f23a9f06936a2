import { getMemberVisualizations } from "../../api/frame-decoder.ts";
import type { LabModule } from "../../features/lab-modules.ts";
import { toComparisonSpec } from "./spec-builders.ts";
import { createTrajectoryThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [
    {
      visualizationTypes: ["first", "history"],
      createDrawing: (first, history) =>
        createTrajectoryThumbnail(getMemberVisualizations(first, 0).heights, history),
    },
    { visualizationTypes: ["heights", "history"], createDrawing: createTrajectoryThumbnail },
  ],
  specCompleters: { "/optimizers": toComparisonSpec },
} satisfies LabModule;
