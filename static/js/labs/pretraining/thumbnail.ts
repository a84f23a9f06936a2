import type { Visualization } from "../../api/types.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { drawEmbedding } from "./layers.ts";

/** Draws both networks' embeddings at the deepest hidden layer that has started training. */
export function createPretrainingThumbnail(stages: Visualization): DrawFunction {
  const hiddenRoles = stages.info.pretrained.roles.slice(0, -1);
  const layerIndex = hiddenRoles.findLastIndex((role: string) => role !== "waiting") + 1;
  return (context, box) => {
    const halfBox = { ...box, width: box.width / 2 };
    drawEmbedding(context, halfBox, stages, "pretrained", layerIndex);
    drawEmbedding(context, { ...halfBox, x: box.x + halfBox.width }, stages, "random", layerIndex);
  };
}
