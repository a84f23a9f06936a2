import { bindToggle } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort } from "../../lib/number-format.ts";
import { createScale, drawAxes } from "../../plot/axes.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { cacheDrawing, createCanvasRenderer, fitSquare, insetBox, withClip } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawContours } from "../../plot/contours.ts";
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import {
  bindOrbitControls,
  createProjection,
  drawSurface3d,
  interpolateHeight,
} from "../../plot/surface-3d.ts";
import type { Actions } from "../../run/actions.ts";
import { registerLabHandlers } from "../../shell/lab-interface.ts";
import type { Comparison } from "./comparison-model.ts";
import { toHeightMap } from "./height-scale.ts";
import { mountStartHandle } from "./start-handle.ts";
import type { OptimizersStore } from "./state.ts";
import { buildTrajectories, createNormalizer, drawMinima, drawTrajectories } from "./trajectories.ts";

const AXIS_MARGINS = { left: 26, bottom: 18, top: 2, right: 2 };
/** The default elevation is high, so that the surface occludes few trajectories. */
const DEFAULT_CAMERA = { azimuth: -0.4, elevation: 0.95 };

/** Draws every member's trajectory on the contour plot and on the 3-D surface. */
export function mountSurfacePlot(root: HTMLElement, store: OptimizersStore, actions: Actions) {
  const [contourCanvas, surfaceCanvas] = [".map canvas", ".surface-3d canvas"].map((selector) =>
    queryRequired(root, selector, HTMLCanvasElement),
  );
  const [renderContours, renderSurface] = [
    createCanvasRenderer(contourCanvas, 0.7),
    createCanvasRenderer(surfaceCanvas, 0.15),
  ];
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const setHandleBounds = mountStartHandle(queryRequired(root, ".interactive-area"), store, actions);
  let heightMap: ReturnType<typeof toHeightMap>;
  let drawContourLayer: DrawFunction;
  let drawSurfaceLayer: DrawFunction;

  bindToggle(root, store, "preview");
  registerLabHandlers({ hidePreview: () => store.set({ preview: false }) });
  store.watch(["preview"], (isEnabled) =>
    isEnabled ? actions.watch({ type: "forecast" }) : actions.unwatch("forecast"),
  );
  bindOrbitControls(surfaceCanvas, (camera) => store.set({ camera }), DEFAULT_CAMERA);

  store.watch(["lossSurface", "theme"], ({ losses, extent, axes, minima, undefined: undefinedFraction }) => {
    heightMap = toHeightMap(losses);
    drawContourLayer = cacheDrawing((context, bounds) => {
      const box = getPlotBox(bounds);
      drawContours(context, box, heightMap);
      // Fade the contours, so that the colored trajectories stand out.
      context.fillStyle = `${getPalette().panelBackground}50`;
      context.fillRect(box.x, box.y, box.width, box.height);
      drawAxes(context, box, extent, axes);
      drawMinima(context, createScale(box, extent), minima);
      setHandleBounds(box);
    });
    const colorbarItems = createColorbar(
      formatShort(Number(heightMap.low.toFixed(3))),
      getPalette().lossColormap,
      formatShort(heightMap.high),
    );
    const notes = [undefinedFraction > 0 && t("or undefined"), minima.length > 0 && `★ ${t("minimum")}`];
    showLegend([t("Loss"), ...colorbarItems, ...notes.filter((note) => note !== false)]);
  });
  store.watch(["lossSurface", "theme", "camera"], (_lossSurface, _theme, camera) => {
    drawSurfaceLayer = cacheDrawing((context, box) => drawSurface3d(context, box, heightMap, camera));
  });

  store.watch(
    ["comparison", "lossSurface", "theme", "camera"],
    (comparison: Comparison, { extent }, _, camera) => {
      const trajectories = buildTrajectories(comparison, createNormalizer(extent));
      renderContours((context, bounds) => {
        const box = getPlotBox(bounds);
        drawContourLayer(context, bounds);
        withClip(context, box, () => drawTrajectories(context, createScale(box, [0, 1, 0, 1]), trajectories));
      });
      renderSurface((context, box) => {
        const toPixels = createProjection(box, camera);
        drawSurfaceLayer(context, box);
        drawTrajectories(
          context,
          (x, y) => toPixels(x, y, interpolateHeight(heightMap, x, y)),
          trajectories,
          true,
        );
      });
    },
  );
}

/** The plot is square, so that steepest descent crosses the contours at right angles. */
function getPlotBox(bounds: Box) {
  return fitSquare(insetBox(bounds, AXIS_MARGINS));
}
