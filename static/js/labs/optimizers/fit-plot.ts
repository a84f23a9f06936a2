import { toRows } from "../../api/frame-decoder.ts";
import { queryRequired } from "../../lib/dom.ts";
import { createScale, drawAxes } from "../../plot/axes.ts";
import {
  createCanvasRenderer,
  createDiscs,
  fillPath,
  insetBox,
  strokePath,
  withClip,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCurve } from "../../plot/model-output.ts";
import type { Comparison } from "./comparison-model.ts";
import type { OptimizersStore } from "./state.ts";

/** For a surface defined by data, plots the examples and the model curve at each member's parameters. */
export function mountFitPlot(root: HTMLElement, store: OptimizersStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement), 0.06);

  store.watch(["comparison", "members", "theme"], ({ members, selected }: Comparison, { arrays, info }) => {
    const extent = info[selected.index]?.fit?.extent;
    root.hidden = !extent;
    if (!extent) return;
    const [points, batch] = ["points", "batch"].map((name) => arrays[`${selected.index}.fit.${name}`]);

    render((context, bounds) => {
      const { classes, foreground, borderStrong, panelBackground } = getPalette();
      const box = insetBox(bounds, { left: 26, bottom: 18, top: 4, right: 4 });
      const toPixels = createScale(box, extent);
      const dots = toRows(points).map(([x, y]) => toPixels(x, y));
      const batchDots = dots.filter((_, index) => batch.data[index]);
      drawAxes(context, box, extent, ["x", "y"]);
      withClip(context, box, () => {
        for (const member of [
          ...members.filter((other) => other.isOnSurface && other !== selected),
          selected,
        ]) {
          const values = arrays[`${member.index}.fit`]?.data ?? [];
          const line = createCurve(box, values, extent[2], extent[3]);
          strokePath(context, line, classes[member.colorIndex], member === selected ? 2.5 : 1.5);
        }
        fillPath(context, createDiscs(dots, 2.25), panelBackground);
        strokePath(context, createDiscs(dots, 2.25), borderStrong);
        fillPath(context, createDiscs(batchDots, 3), foreground);
      });
    });
  });
}
