import type { LabModule } from "../../features/lab-modules.ts";
import { createPositionDrawing } from "./thumbnail.ts";

const thumbnail = { visualizationTypes: ["toy_position"], createDrawing: createPositionDrawing };

export default { thumbnails: [thumbnail], comparisonThumbnail: thumbnail } satisfies LabModule;
