import type { Visualization } from "../../api/types.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";

/** Draws x as a bar, which has the full width at x = 1. */
export function createPositionDrawing({ info }: Visualization): DrawFunction {
  return (context, box) => {
    context.fillStyle = getPalette().accent;
    context.fillRect(box.x, box.y, info.x * box.width, box.height);
  };
}
