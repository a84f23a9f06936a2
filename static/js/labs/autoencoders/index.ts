import type { LabModule } from "../../features/lab-modules.ts";
import { drawReconstructions } from "../../plot/reconstructions.ts";
import type { Thumbnail } from "../../plot/thumbnail.ts";
import { applyAutoencoderDefaults } from "./presets.ts";
import { createEncoderParameters } from "./sweep-parameters.ts";

const thumbnail: Thumbnail = {
  visualizationTypes: ["reconstructions"],
  createDrawing: (visualization) => (context, box) => drawReconstructions(context, box, visualization),
};

export default {
  thumbnails: [thumbnail],
  comparisonThumbnail: thumbnail,
  listLayerParameters: createEncoderParameters,
  specCompleters: { "/autoencoders": applyAutoencoderDefaults },
} satisfies LabModule;
