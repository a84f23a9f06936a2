import { bindToggle } from "../controls/toggles.ts";
import { queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { formatPercent, formatShort } from "../lib/number-format.ts";
import { getPalette } from "../plot/colors.ts";
import { createHeightMap } from "../plot/contours.ts";
import { createColorbar, createLegendRenderer } from "../plot/legend.ts";
import { bindOrbitControls } from "../plot/surface-3d.ts";
import { createTrajectoryPlot } from "../plot/trajectories.ts";
import type { Store } from "../state/store.ts";

/**
 * Sets up a panel's loss surface, with its legend and 3-D toggle. Returns a function that draws trajectories
 * over it.
 * @param visualizationType the visualization whose main array holds the losses
 */
export function bindLossSurface(
  root: HTMLElement,
  store: Store,
  visualizationType: "landscape" | "paths",
): ReturnType<typeof createTrajectoryPlot> {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let createDrawFunction: ReturnType<typeof createTrajectoryPlot>;

  bindToggle(root, store, "is3d");
  bindOrbitControls(canvas, (camera) => store.set({ camera }));
  store.watch([visualizationType, "is3d", "camera", "theme"], ({ arrays }, is3d, camera) => {
    const heightMap = createHeightMap(arrays[""]);
    createDrawFunction = createTrajectoryPlot(heightMap, is3d ? camera : undefined);
    canvas.classList.toggle("rotatable", is3d);
    canvas.tabIndex = is3d ? 0 : -1;
    const colorbarItems = createColorbar(
      formatShort(heightMap.low, 3),
      getPalette().lossColormap,
      formatShort(heightMap.high, 3),
    );
    showLegend([t("Training loss"), ...colorbarItems, is3d ? t("drag to rotate") : t("log scale")]);
  });
  return (trajectories) => createDrawFunction(trajectories);
}

/**
 * Returns the plane's caption. `fraction` is the fraction of the trajectory's variance that the plane
 * explains.
 */
export function describePlane(fraction: number | null) {
  if (fraction == null) return t("no steps yet");
  return t("plane explains {share} of the variance", { share: formatPercent(fraction, 0) });
}
