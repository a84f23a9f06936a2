import type { LabModule } from "../../features/lab-modules.ts";
import { createPretrainingThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [{ visualizationTypes: ["stages"], createDrawing: createPretrainingThumbnail }],
} satisfies LabModule;
