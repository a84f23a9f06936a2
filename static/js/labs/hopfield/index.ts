import type { LabModule } from "../../features/lab-modules.ts";
import { createStateThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [{ visualizationTypes: ["recollection"], createDrawing: createStateThumbnail }],
} satisfies LabModule;
