import type { Visualization } from "../../api/types.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { fitSquare } from "../../plot/canvas.ts";
import { drawPattern } from "./patterns.ts";

/** Returns a draw function for a Hopfield network's state. */
export function createStateThumbnail({ arrays }: Visualization): DrawFunction {
  return (context, box) => drawPattern(context, fitSquare(box), arrays[""].data);
}
