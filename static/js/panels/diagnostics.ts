import type { Visualization } from "../api/types.ts";
import { bindTabs } from "../controls/toggles.ts";
import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { formatShort } from "../lib/number-format.ts";
import type { DrawFunction } from "../plot/canvas.ts";
import { createCanvasRenderer } from "../plot/canvas.ts";
import { drawHistograms, drawMagnitudeBars } from "../plot/layer-charts.ts";
import type { Actions } from "../run/actions.ts";
import type { Store } from "../state/store.ts";

/** Shows the training diagnosis, and per-layer charts of gradients or activations. */
export function mountDiagnostics(root: HTMLElement, store: Store, actions: Actions) {
  const diagnosis = queryRequired(root, ".status-message");
  const [title, message, fixButton] = ["strong", "span", "button"].map((tag) =>
    queryRequired(diagnosis, tag),
  );
  const caption = queryRequired(root, ".legend");
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.04);

  bindTabs(root, store, "diagnosticsView");

  fixButton.onclick = () => {
    const { fix } = store.get("health").info;
    if (!fix) return;
    actions.edit(fix.changes, { restart: fix.restart });
    actions.play();
  };

  // A hand-drawn dataset with no points has no diagnosis.
  store.watch(["setup"], ({ facts }) => {
    for (const element of [diagnosis, canvas])
      element.style.visibility = facts.training_examples ? "" : "hidden";
  });

  store.watch(["health"], ({ info }) => {
    diagnosis.dataset.level = info.level;
    setText(title, t(info.title));
    setText(message, t(info.message, info.values));
    setText(fixButton, info.fix ? t(info.fix.label, info.values) : "");
    fixButton.hidden = !info.fix;
  });

  store.watch(["health", "diagnosticsView", "theme"], (visualization, selectedTab) => {
    const { about, details, draw } = (
      selectedTab === "gradients" ? buildGradientChart : buildActivationChart
    )(visualization);
    setText(caption, about);
    canvas.ariaLabel = `${about}: ${details.join("; ")}`;
    render(draw);
  });
}

type DiagnosticChart = { about: string; details: string[]; draw: DrawFunction };

function buildGradientChart({ info }: Visualization): DiagnosticChart {
  const magnitudes: number[] = info.gradients;
  const names = magnitudes.map((_, layer) =>
    layer < magnitudes.length - 1 ? formatLayerName(layer, magnitudes.length) : t("Output"),
  );
  return {
    about: t("Gradient magnitude by layer (log scale)"),
    details: magnitudes.map((magnitude, layer) => `${names[layer]}, ${formatShort(magnitude)}`),
    draw: (context, box) => drawMagnitudeBars(context, box, magnitudes, names),
  };
}

function buildActivationChart({ arrays, info }: Visualization): DiagnosticChart {
  const ranges: number[][] = info.ranges;
  if (!ranges.length)
    return { about: t("Add a hidden layer to see its activations."), details: [], draw() {} };
  const names = ranges.map((_, layer) => formatLayerName(layer, ranges.length));
  return {
    about: t("Activation distribution by layer"),
    details: ranges.map(
      ([low, high], layer) => `${names[layer]}, ${formatShort(low)} … ${formatShort(high)}`,
    ),
    draw: (context, box) => drawHistograms(context, box, arrays.histograms, ranges, names),
  };
}

/**
 * Returns a layer's column label: only its number if `columnCount` exceeds 5, because the full name would not
 * fit.
 */
function formatLayerName(layer: number, columnCount: number) {
  return columnCount > 5 ? String(layer + 1) : t("Layer {layer}", { layer: layer + 1 });
}
