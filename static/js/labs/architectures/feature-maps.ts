import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { addArrowKeyListener } from "../../lib/pointer.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { Actions } from "../../run/actions.ts";
import type { InferenceResult } from "./bitmaps.ts";
import { decodeBitmaps, drawPhoto, drawTileGrid } from "./bitmaps.ts";
import type { ArchitecturesStore } from "./state.ts";

/**
 * Shows all feature maps of one stage, the selected map overlaid on the photo, and the first layer's filters.
 */
export function mountFeatureMaps(root: HTMLElement, store: ArchitecturesStore, actions: Actions) {
  const [canvas, overlayCanvas, filterCanvas] = root.querySelectorAll("canvas");
  const [renderGrid, renderOverlay, renderFilters] = [canvas, overlayCanvas, filterCanvas].map((element) =>
    createCanvasRenderer(element),
  );
  const tabs = queryRequired(root, ".tabs");
  let layout: ReturnType<typeof drawTileGrid> = { columns: 1, side: 0, cells: [] };

  const selectChannel = (channel: number) => layout.cells[channel] && store.set({ channel });
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const isInside = (offset: number) => offset >= 0 && offset < layout.side;
    selectChannel(layout.cells.findIndex(([x, y]) => isInside(offsetX - x) && isInside(offsetY - y)));
  };
  addArrowKeyListener(canvas, (dx, dy) => selectChannel(store.get("channel") + dx - dy * layout.columns));

  store.watch(["inference"], (inference: InferenceResult) => {
    const tooltip = t("Later stages have more and smaller feature maps, with larger receptive fields.");
    const buttons = inference.stages.map(({ name }) =>
      createElement(
        "button",
        { type: "button", value: name, "data-tip": tooltip, onclick: () => actions.edit({ stage: name }) },
        name,
      ),
    );
    tabs.replaceChildren(...buttons);
    const tiles = decodeBitmaps(inference.filters, 3);
    renderFilters((context, box) => drawTileGrid(context, box, tiles));
  });

  store.watch(["inference", "spec"], ({ stages }: InferenceResult, spec) => {
    const stage = stages.find(({ name }) => name === spec.stage) ?? stages[0];
    markSelected(tabs.querySelectorAll("button"), stage.name);
    const [count, side] = stage.maps.shape;
    queryRequired(root, ".size").textContent = t("{count} maps of {side}×{side}", { count, side });
    store.set({ tiles: decodeBitmaps(stage.maps, 1), channel: stage.strongest });
  });

  store.watch(["tiles", "channel", "photoBitmap", "theme"], (tiles, channel, photo) => {
    queryRequired(root, "figcaption").textContent = t("Where map {number} is active", {
      number: channel + 1,
    });
    renderOverlay((context, box) => drawPhoto(context, box, photo, tiles[channel]));
    renderGrid((context, box) => {
      layout = drawTileGrid(context, box, tiles);
      const [x, y] = layout.cells[channel];
      Object.assign(context, { strokeStyle: getPalette().classes[0], lineWidth: 3 });
      context.strokeRect(x, y, layout.side - 1, layout.side - 1);
    });
  });
}
