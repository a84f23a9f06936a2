import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createBitmap, createCanvasRenderer, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import { createTilePath, GRID_SIZE } from "./patterns.ts";
import type { HopfieldStore } from "./state.ts";

const UNIT_COUNT = GRID_SIZE ** 2;
const GAP = 12;
const CAPTION_HEIGHT = 18;

/** Draws W, and the row of the unit under the cursor, or else of the next unit to be updated. */
export function mountWeightMatrix(root: HTMLElement, store: HopfieldStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let unit = 0;

  store.watch(["couplings", "recollection", "cursor", "theme"], ({ arrays }, { info }, cursor) => {
    const { foreground, borderStrong, strong } = getPalette();
    const colorIndices = arrays[""].data as Uint8Array;
    // During playback, the next unit changes too fast to follow.
    unit = cursor ?? (store.get("run").state === "playing" ? unit : (info.next?.unit ?? unit));
    showLegend(createColorbar(t("inhibitory"), strong.signed, t("excitatory")));
    render((context, { width, height }) => {
      const matrixSize = Math.min(height - CAPTION_HEIGHT, 0.6 * (width - GAP));
      const rowSize = matrixSize / 1.5;
      const [x, y] = [(width - matrixSize - rowSize - GAP) / 2, (height - CAPTION_HEIGHT - matrixSize) / 2];
      const rowBox = {
        x: x + matrixSize + GAP,
        y: y + (matrixSize - rowSize) / 2,
        width: rowSize,
        height: rowSize,
      };
      const pixels = Uint32Array.from(colorIndices, (colorIndex) => strong.signed.pixels[colorIndex]);
      context.drawImage(createBitmap(pixels, UNIT_COUNT), x, y, matrixSize, matrixSize);
      const rowOutline = new Path2D();
      rowOutline.rect(
        x - 2,
        y + (unit * matrixSize) / UNIT_COUNT - 1,
        matrixSize + 4,
        matrixSize / UNIT_COUNT + 2,
      );
      strokePath(context, rowOutline, foreground);
      for (const [otherUnit, colorIndex] of colorIndices
        .subarray(unit * UNIT_COUNT, (unit + 1) * UNIT_COUNT)
        .entries())
        fillPath(context, createTilePath(rowBox, [otherUnit]), strong.signed.colors[colorIndex]);
      strokePath(
        context,
        new Path2D(`M${rowBox.x} ${rowBox.y}h${rowSize}v${rowSize}h${-rowSize}z`),
        borderStrong,
        0.5,
      );
      strokePath(context, createTilePath(rowBox, [unit]), foreground, 2);
      drawLabel(context, t("weight matrix"), x + matrixSize / 2, y + matrixSize + 11);
      drawLabel(
        context,
        t("unit {number}'s row", { number: unit + 1 }),
        rowBox.x + rowSize / 2,
        rowBox.y + rowSize + 11,
      );
    });
  });
}
