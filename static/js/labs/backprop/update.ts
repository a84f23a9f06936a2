import type { Setting } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { registerShortcuts } from "../../lib/shortcuts.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createCanvasRenderer,
  createDiscs,
  createPolyline,
  drawLabel,
  fillPath,
  insetBox,
  strokePath,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { formatSignificant } from "./notation.ts";
import type { BackpropStore } from "./state.ts";
import type { BackpropActions } from "./types.ts";

const EDITABLE_SETTINGS: Setting[] = [
  {
    name: "learning_rate",
    label: t("Learning rate"),
    about: t("The step size η. Too small converges slowly, and too large overshoots."),
    type: "number",
    default: 0.5,
    min: 0,
    max: 1000,
    slider: { min: 0.001, max: 100, log: true },
  },
  {
    name: "update_biases",
    label: t("Update the biases too"),
    about: t("Real training updates them. Mazur's article does not."),
    type: "boolean",
    default: true,
  },
];

/** Applies one gradient descent step, and shows the loss before and after it, and the loss history. */
export function mountUpdatePanel(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);
  for (const setting of EDITABLE_SETTINGS) {
    const control = createInput(setting, (value) => actions.editUpdateSettings({ [setting.name]: value }));
    queryRequired(root, `[data-control=${setting.name}]`).append(control.element);
    store.watch(["trace"], ({ setup }) => control.show(setup[setting.name]));
  }
  queryRequired(root, "[data-control=apply]").onclick = actions.applyUpdate;
  registerShortcuts({ u: actions.applyUpdate });

  store.watch(
    ["trace", "losses", "walkthrough", "navigation", "theme"],
    (trace, losses, walkthrough, { practice }) => {
      const nextLoss = trace.update.loss;
      const isAnswerHidden = practice && !walkthrough.done;
      setText(
        queryRequired(root, "[data-testid=loss]"),
        isAnswerHidden ? "?" : formatSignificant(trace.loss, 6),
      );
      setText(
        queryRequired(root, "[data-testid=next-loss]"),
        isAnswerHidden ? "?" : formatSignificant(nextLoss, 6),
      );
      root.dataset.trend =
        isAnswerHidden || nextLoss === trace.loss
          ? ""
          : nextLoss !== null && nextLoss < trace.loss
            ? "down"
            : "up";
      render((context, box) => isAnswerHidden || drawLosses(context, box, losses, nextLoss ?? trace.loss));
    },
  );
}

/** Plots the losses on an axis that starts at zero. A ring marks the loss after the next update. */
function drawLosses(context: Context2D, box: Box, losses: number[], nextLoss: number) {
  const { foreground, border, borderStrong, panelBackground } = getPalette();
  const plot = insetBox(box, { left: 6, right: 6, top: 6, bottom: 18 });
  const [baselineY, maxLoss] = [plot.y + plot.height, Math.max(...losses, nextLoss) || 1];
  const spacing = plot.width / Math.max(8, losses.length);
  const points = [...losses, nextLoss].map((loss, index) => [
    plot.x + index * spacing,
    baselineY - (plot.height * loss) / maxLoss,
  ]);
  const stems = points.slice(0, -1).map(([x, y]) =>
    createPolyline([
      [x, baselineY],
      [x, y],
    ]),
  );
  for (const path of [
    createPolyline([
      [plot.x, baselineY],
      [plot.x + plot.width, baselineY],
    ]),
    ...stems,
  ])
    strokePath(context, path, border);
  strokePath(context, createPolyline(points.slice(-2)), borderStrong);
  strokePath(context, createPolyline(points.slice(0, -1)), foreground, 2);
  fillPath(context, createDiscs(points, Math.min(4, spacing / 2 + 1)), foreground);
  fillPath(context, createDiscs(points.slice(-1), Math.min(2.5, spacing / 2)), panelBackground);
  drawLabel(
    context,
    t("Updates so far: {count}", { count: losses.length - 1 }),
    plot.x + plot.width / 2,
    baselineY + 11,
  );
}
