import type { LabModule } from "../../features/lab-modules.ts";
import { createTourThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [{ visualizationTypes: ["itinerary"], createDrawing: createTourThumbnail }],
} satisfies LabModule;
