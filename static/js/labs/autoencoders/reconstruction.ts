import type { Visualization } from "../../api/types.ts";
import { bindTabs, bindToggle } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import { drawAxes } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createCanvasRenderer,
  createPolyline,
  fitSquare,
  insetBox,
  strokePath,
  withClip,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import {
  drawArrows,
  drawPointReconstructions,
  drawReconstructions,
  toPixelPoints,
} from "../../plot/reconstructions.ts";
import type { Actions } from "../../run/actions.ts";
import { IMAGE_DATASETS } from "./presets.ts";
import type { AutoencoderStore } from "./state.ts";

const MAX_IMAGE_COUNT = 20;
/**
 * The maximum arrow length, in pixels. Full-length arrows would overlap and make the vector field unreadable.
 */
const MAX_ARROW_LENGTH = 10;

/** Shows inputs and their reconstructions. The store's `trial` selects the inputs. */
export function mountReconstruction(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const renderCanvas = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement), 0.3);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  const vectorFieldButton = bindToggle(root, store, "showFlow");
  bindTabs(root, store, "trial");

  store.watch(["setup"], ({ spec }) => store.set({ hasImageData: IMAGE_DATASETS.includes(spec.data.name) }));
  store.watch(["trial", "hasImageData"], (trial, isImageData) =>
    actions.watch({ type: "reconstructions", trial, ...(isImageData && { count: MAX_IMAGE_COUNT }) }),
  );

  function render() {
    const [visualization, vectorField, showVectorField] = [
      store.get("reconstructions"),
      store.get("flow"),
      store.get("showFlow"),
    ];
    const isPointData = Boolean(visualization.info.plane);
    vectorFieldButton.hidden = !isPointData;
    renderCanvas((context, box) =>
      isPointData
        ? drawPlane(context, box, visualization, vectorField, showVectorField)
        : drawReconstructions(context, box, visualization),
    );
    const lossText = t("Mean loss of these: {loss}", { loss: formatNumber(visualization.info.error) });
    showLegend(isPointData ? buildLegend(visualization, vectorField) : [lossText]);
  }
  store.watch(["reconstructions", "showFlow", "theme"], render);
  store.watch(["flow"], () => store.get("reconstructions") && render());
}

function drawPlane(
  context: Context2D,
  bounds: Box,
  visualization: Visualization,
  vectorField: Visualization | undefined,
  showVectorField: boolean,
) {
  const { borderStrong, error: errorColor } = getPalette();
  const box = fitSquare(insetBox(bounds, { left: 24, top: 4, right: 6, bottom: 17 }));
  const { plane } = visualization.info;
  withClip(context, box, () => {
    if (vectorField && showVectorField) {
      const [tails, tips] = [vectorField.arrays.from, vectorField.arrays[""]].map((rows) =>
        toPixelPoints(box, rows, plane),
      );
      const truncatedTips = tips.map((tip, index) => truncateArrow(tails[index], tip));
      drawArrows(context, tails, truncatedTips, `${borderStrong}90`, 3.5);
    }
    if (vectorField?.arrays.curve)
      strokePath(
        context,
        createPolyline(toPixelPoints(box, vectorField.arrays.curve, plane)),
        `${errorColor}b0`,
        6,
      );
  });
  drawPointReconstructions(context, box, visualization);
  drawAxes(context, box, plane, ["x₁", "x₂"]);
}

function truncateArrow([x, y]: number[], [toX, toY]: number[]) {
  const fraction = Math.min(1, MAX_ARROW_LENGTH / Math.hypot(toX - x, toY - y));
  return [x + fraction * (toX - x), y + fraction * (toY - y)];
}

function buildLegend({ info }: Visualization, vectorField: Visualization | undefined): LegendItem[] {
  const { classes, muted, foreground, error: errorColor } = getPalette();
  const items: (LegendItem | false | undefined)[] = [
    { name: t("input"), shape: "dot", fill: `linear-gradient(90deg, ${classes[0]} 50%, ${classes[1]} 0)` },
    info.damaged && { name: t("corrupted"), shape: "dot", fill: `radial-gradient(#0000 40%, ${muted} 45%)` },
    { name: t("output"), shape: "dot", fill: foreground },
    vectorField?.arrays.curve && { name: t("learned manifold"), shape: "line", fill: errorColor },
  ];
  return items.flatMap((item) => item || []);
}
