import { toRows } from "../../api/frame-decoder.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCanvasRenderer, drawLabel, fitSquare, insetBox } from "../../plot/canvas.ts";
import { getPalette, toColorIndex } from "../../plot/colors.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import type { TspStore } from "./state.ts";
import { getCityLetter } from "./tour-drawing.ts";

/**
 * Draws the outputs by city and stop. After convergence, a row or column without exactly one active unit
 * shows its count.
 */
export function mountOutputMatrix(root: HTMLElement, store: TspStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement), 0.4);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));

  store.watch(["itinerary", "run", "theme"], ({ arrays, info }, run) => {
    const { foreground, error: errorColor, strong } = getPalette();
    const [V, colormap] = [toRows(arrays[""]), strong.classes[1]];
    showLegend([...createColorbar("0", colormap, "1"), t("A tour has one unit on in each row and column.")]);
    render((context, bounds) => {
      const { x, y, width } = fitSquare(insetBox(bounds, { left: 34, right: 16, top: 30, bottom: 16 }));
      const cellSize = width / V.length;
      const [size, labelInterval] = [Math.min(12, Math.max(8, cellSize)), cellSize < 14 ? 5 : 1];
      drawLabel(context, t("Position"), x + width / 2, y - 23);
      drawLabel(context, t("City"), x - 4, y - 9, { align: "right" });
      for (const [index, row] of V.entries()) {
        const centerOffset = (index + 0.5) * cellSize;
        for (const [stop, output] of row.entries()) {
          context.fillStyle = colormap.colors[toColorIndex(output)];
          context.fillRect(x + stop * cellSize, y + index * cellSize, cellSize - 1, cellSize - 1);
        }
        if (cellSize >= 8 || index % 2 === 0)
          drawLabel(context, getCityLetter(index), x - 10, y + centerOffset, { color: foreground, size });
        if ((index + 1) % labelInterval === 0)
          drawLabel(context, String(index + 1), x + centerOffset, y - 9, { color: foreground, size });
        if (!run.metrics.settled) continue;
        const [stopCount, cityCount] = [info.stops_of_city[index], info.cities_at_stop[index]];
        if (stopCount !== 1)
          drawLabel(context, String(stopCount), x + width + 8, y + centerOffset, {
            color: errorColor,
            size,
            halo: true,
          });
        if (cityCount !== 1)
          drawLabel(context, String(cityCount), x + centerOffset, y + width + 8, {
            color: errorColor,
            size,
            halo: true,
          });
      }
    });
  });
}
