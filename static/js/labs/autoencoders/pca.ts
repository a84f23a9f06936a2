import type { Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, drawLabel, fitSquare, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCellLayout, drawTiles } from "../../plot/image-grid.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import { drawOverDataPoints } from "./decoded-samples.ts";
import type { AutoencoderStore } from "./state.ts";

const CAPTION_HEIGHT = 14;

/**
 * Compares the principal components with the decoder's directions, and shows both reconstruction errors and
 * the angle between the two subspaces.
 */
export function mountPcaComparison(root: HTMLElement, store: AutoencoderStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const metricElements = [...root.querySelectorAll("dd")];

  bindEmptyState(root, store, "pca");
  store.watch(["pca", "code", "theme"], (visualization, latent) => {
    const { count, pca_error, error, angles } = visualization.info;
    const displayedCount = visualization.arrays[""].shape[0];
    const isPointData = visualization.arrays[""].shape.length === 2;
    render((context, box) =>
      isPointData
        ? drawComponentArrows(context, fitSquare(box), visualization, latent)
        : drawComponentImages(context, box, visualization),
    );
    showLegend(
      isPointData
        ? buildArrowLegend()
        : createColorbar(t("negative"), getPalette().strong.signed, t("positive")),
    );
    const countText = count === 1 ? t("1 component") : t("{count} components", { count });
    setText(
      queryRequired(root, ".note"),
      displayedCount < count
        ? t("the first {shown} of {count}", { shown: displayedCount, count })
        : countText,
    );
    const angle = angles.length ? `${angles[0].toFixed(1)}°` : "–";
    for (const [index, text] of [formatNumber(pca_error), formatNumber(error), angle].entries())
      setText(metricElements[index], text);
  });
}

/** Draws three captioned rows of images. */
function drawComponentImages(context: Context2D, box: Box, { arrays }: Visualization) {
  const rows = [
    [t("Principal components"), arrays[""]],
    [t("Decoder directions"), arrays.directions],
    [t("Components projected onto the decoder’s span"), arrays.mixed],
  ] as const;
  const [count] = arrays[""].shape;
  const tileSize = Math.min(box.width / count, box.height / rows.length - CAPTION_HEIGHT);
  const [width, pitch] = [count * tileSize, tileSize + CAPTION_HEIGHT];
  for (const [index, [name, images]] of rows.entries()) {
    const y = (box.height - rows.length * pitch) / 2 + index * pitch + CAPTION_HEIGHT;
    const getCell = createCellLayout({ x: (box.width - width) / 2, y, width, height: tileSize }, count);
    drawLabel(context, name, box.width / 2, y - CAPTION_HEIGHT / 2);
    drawTiles(context, images, getPalette().strong.signed.pixels, getCell);
  }
}

function drawComponentArrows(context: Context2D, box: Box, { arrays }: Visualization, latent: Visualization) {
  const { foreground, error: errorColor, panelBackground } = getPalette();
  if (!latent.arrays.x) return;
  const data = Float32Array.of(...arrays.mean.data, ...arrays[""].data, ...arrays.directions.data);
  drawOverDataPoints(context, box, latent, { shape: [data.length / 2, 2], data }, ([mean, ...tips]) => {
    for (const [index, tip] of tips.entries()) {
      const isComponent = index < arrays[""].shape[0];
      if (isComponent) strokePath(context, createArrow(mean, tip), panelBackground, 6);
      strokePath(
        context,
        createArrow(mean, tip),
        isComponent ? foreground : errorColor,
        isComponent ? 3.5 : 2,
      );
    }
  });
}

function buildArrowLegend(): LegendItem[] {
  const { foreground, error: errorColor } = getPalette();
  return [
    { name: t("Principal components"), shape: "line", fill: foreground },
    { name: t("Decoder directions"), shape: "line", fill: errorColor },
  ];
}
