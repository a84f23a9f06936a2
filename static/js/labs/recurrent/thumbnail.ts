import type { Visualization } from "../../api/types.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { drawGradientThumbnail } from "./gradient-norms.ts";

/** Draws a recurrent network's gradient norm at each time step. */
export function createRecurrentThumbnail(gradientNorms: Visualization): DrawFunction {
  return (context, box) => drawGradientThumbnail(context, box, gradientNorms);
}
