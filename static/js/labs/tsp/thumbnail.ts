import type { Visualization } from "../../api/types.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { createDiscs, fillPath, fitSquare, insetBox } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawTourEdges, toCityPixels } from "./tour-drawing.ts";

/** Returns a draw function for a TSP network's current tour. */
export function createTourThumbnail({ arrays, info }: Visualization): DrawFunction {
  return (context, box) => {
    const positions = toCityPixels(
      fitSquare(insetBox(box, { left: 6, right: 6, top: 6, bottom: 6 })),
      info.cities,
    );
    drawTourEdges(context, positions, arrays.legs, 2);
    fillPath(context, createDiscs(positions, 2.5), getPalette().foreground);
  };
}
