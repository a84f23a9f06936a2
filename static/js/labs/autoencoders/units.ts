import type { Tensor } from "../../api/types.ts";
import { bindTabs } from "../../controls/toggles.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatShort } from "../../lib/number-format.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawTiles } from "../../plot/image-grid.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import { drawActivations } from "./activation-rates.ts";
import type { AutoencoderStore } from "./state.ts";

const BAR_HEIGHT = 4;
const GAP = 3;

/** Shows the input pattern that each unit responds to, and its firing rate. */
export function mountUnits(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);
  const showLegend = createLegendRenderer(queryRequired(root, ".keys"));
  const [, decodedTab, firstLayerTab] = bindTabs(root, store, "unitsView");

  store.watch(["setup", "hasImageData", "unitsView"], ({ facts }, isImageData, view) => {
    decodedTab.hidden = !isImageData;
    firstLayerTab.hidden = facts.widths.length <= 3;
    if ([decodedTab, firstLayerTab].some((tab) => tab.hidden && tab.value === view))
      store.set({ unitsView: "responds" });
  });
  store.watch(["unitsView"], (view) => {
    canvas.ariaLabel = queryRequired(root, `[value=${view}]`).dataset.tip ?? "";
    actions.watch({ type: "responses", layer: view === "first" ? "first" : "code" });
  });

  store.watch(["responses", "firing", "unitsView", "theme"], (responses, activations, view) => {
    if (view === "firing") return;
    const { strong, foreground } = getPalette();
    const tiles = (view === "draws" && responses.arrays.draws) || responses.arrays[""];
    const firingRates = view === "first" ? undefined : activations.arrays.share.data;
    render((context, box) => drawUnits(context, box, tiles, firingRates));
    const { shown: displayedCount, units: count } = responses.info;
    showLegend([
      ...createColorbar("−", strong.signed, "+"),
      ...(firingRates ? [{ name: t("activation frequency"), shape: "line", fill: foreground } as const] : []),
      displayedCount < count ? t("the first {shown} of {count}", { shown: displayedCount, count }) : "",
    ]);
  });
  store.watch(["firing", "unitsView", "theme"], (activations, view) => {
    setText(queryRequired(root, ".summary"), formatSummary(activations.info));
    if (view !== "firing") return;
    render((context, box) => drawActivations(context, box, activations));
    const [low, high] = activations.info.range.map((limit: number) => formatShort(limit));
    showLegend([t("A column for each unit"), ...createColorbar(low, getPalette().strong.classes[1], high)]);
  });
}

function formatSummary({ share, mean, silent }: { share: number; mean: number; silent: number }) {
  const values = { share: formatPercent(share, 0), mean: formatShort(mean ?? 0), silent };
  return t(
    "Latent units are active on {share} of the examples. Mean activation {mean}. Never active: {silent}.",
    values,
  );
}

/** Draws the tiles at the largest size that fits, each above a bar for its firing rate. */
function drawUnits(context: Context2D, box: Box, tiles: Tensor, firingRates?: Tensor["data"]) {
  const { strong, border, foreground } = getPalette();
  const [count] = tiles.shape;
  const rowGap = GAP + (firingRates ? BAR_HEIGHT + 1 : 0);
  const getTileSize = (rowCount: number) =>
    Math.floor(Math.min(box.width / Math.ceil(count / rowCount) - GAP, box.height / rowCount - rowGap));
  const rowCount = [1, 2, 3, 4, 5, 6, 7, 8].reduce((best, candidate) =>
    getTileSize(candidate) > getTileSize(best) ? candidate : best,
  );
  const [tileSize, columnCount] = [getTileSize(rowCount), Math.ceil(count / rowCount)];
  const left = Math.round((box.width + GAP - columnCount * (tileSize + GAP)) / 2);
  const top = Math.round((box.height + GAP - rowCount * (tileSize + rowGap)) / 2);
  const getCell = (index: number) => ({
    ...{
      x: left + (index % columnCount) * (tileSize + GAP),
      y: top + Math.floor(index / columnCount) * (tileSize + rowGap),
    },
    ...{ width: tileSize, height: tileSize },
  });

  drawTiles(context, tiles, strong.signed.pixels, getCell);
  for (const [index, firingRate] of firingRates?.subarray(0, count).entries() ?? []) {
    const { x, y } = getCell(index);
    context.fillStyle = border;
    context.fillRect(x, y + tileSize + 1, tileSize, BAR_HEIGHT - 1);
    context.fillStyle = foreground;
    context.fillRect(x, y + tileSize + 1, tileSize * firingRate, BAR_HEIGHT - 1);
  }
}
