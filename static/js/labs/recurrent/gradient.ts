import type { Tensor, Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort } from "../../lib/number-format.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { createCanvasRenderer, drawLabel, insetBox } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import {
  drawGradientNorms,
  drawLogAxis,
  formatPowerOfTen,
  getExponentRange,
  getGradientColor,
} from "./gradient-norms.ts";
import type { RecurrentStore } from "./state.ts";
import { bindPointerSelection, createTimeAxis, drawTimeAxis } from "./time-axis.ts";

/** Plots the norm of the backpropagated gradient at each time step, currently and before training. */
export function mountGradientPanel(root: HTMLElement, store: RecurrentStore) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));

  bindEmptyState(root, store, "lookback");
  bindPointerSelection(canvas, (box, x) =>
    store.set({ step: createTimeAxis(box, store.get("lookback").arrays.h.data.length).toStep(x) }),
  );

  store.watch(["lookback", "first_lookback", "step", "theme"], (current: Visualization, initial, step) => {
    const { h, c } = current.arrays;
    setText(queryRequired(root, ".gradient-range"), describeGradientRatio((c ?? h).data));
    const createLegendItem: (name: string, symbol: string) => LegendItem = (name, symbol) => ({
      name,
      shape: "line",
      fill: getGradientColor(symbol),
    });
    showLegend([
      createLegendItem(t("hidden state, ‖∂L/∂h‖"), "h"),
      ...(c ? [createLegendItem(t("cell state, ‖∂L/∂c‖"), "c")] : []),
      { name: t("before training"), shape: "dashes", fill: getPalette().muted },
    ]);
    render((context, box) => {
      const timeAxis = createTimeAxis(box, h.data.length);
      const [plot, exponentRange] = [
        insetBox(timeAxis.plot, { top: 6, bottom: 4 }),
        getExponentRange([current, initial]),
      ];
      drawLogAxis(context, plot, exponentRange);
      context.setLineDash([3, 4]);
      drawGradientNorms(context, plot, exponentRange, initial, 1);
      context.setLineDash([]);
      drawGradientNorms(context, plot, exponentRange, current);
      drawLabel(context, `← ${t("Loss")}`, plot.x + plot.width + 6, plot.y + 6, {
        align: "left",
        color: getPalette().foreground,
      });
      drawTimeAxis(context, timeAxis, step, plot.y);
    });
  });
}

function describeGradientRatio(norms: Tensor["data"]) {
  const ratio = norms[0] / norms[norms.length - 1];
  if (!(ratio > 0 && ratio < Infinity)) return t("No gradient reaches step 1.");
  const ratioText =
    ratio < 1e-3 || ratio > 1e4 ? formatPowerOfTen(Math.round(Math.log10(ratio))) : formatShort(ratio);
  return t("The gradient at step 1 is {times} times that at the last step.", { times: ratioText });
}
