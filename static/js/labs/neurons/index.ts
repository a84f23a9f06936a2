import type { LabModule } from "../../features/lab-modules.ts";
import { applySigmoidDefaults, applyTowerDefaults } from "./defaults.ts";
import { createPerceptronThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [
    { visualizationTypes: ["separation", "correction"], createDrawing: createPerceptronThumbnail },
  ],
  specCompleters: { "/neurons/sigmoid": applySigmoidDefaults, "/neurons/towers": applyTowerDefaults },
} satisfies LabModule;
