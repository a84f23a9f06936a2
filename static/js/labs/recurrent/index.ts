import type { LabModule } from "../../features/lab-modules.ts";
import { createRecurrentParameters } from "./sweep-parameters.ts";
import { createRecurrentThumbnail } from "./thumbnail.ts";

export default {
  thumbnails: [{ visualizationTypes: ["lookback"], createDrawing: createRecurrentThumbnail }],
  listLayerParameters: createRecurrentParameters,
} satisfies LabModule;
