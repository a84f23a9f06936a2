import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { InferenceResult } from "./bitmaps.ts";
import { decodeBitmaps, drawPhoto } from "./bitmaps.ts";
import type { ArchitecturesStore } from "./state.ts";

/** Shows the most probable classes, and the Grad-CAM heatmap of the selected one. */
export function mountPredictions(root: HTMLElement, store: ArchitecturesStore) {
  const list = queryRequired(root, ".top-predictions");
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas);

  store.watch(["inference"], ({ top }: InferenceResult) => {
    const buttons = top.map(({ name, probability }, predictionIndex) => {
      const button = createElement(
        "button",
        {
          type: "button",
          "data-tip": name,
          onclick: () => store.set({ selectedPrediction: predictionIndex }),
        },
        createElement("span", { lang: "en" }, name.split(",")[0]),
        formatPercent(probability),
      );
      button.style.setProperty("--fraction", formatPercent(probability));
      return button;
    });
    list.replaceChildren(...buttons);
  });

  store.watch(
    ["inference", "photoBitmap", "selectedPrediction"],
    ({ top }: InferenceResult, photo, predictionIndex) => {
      for (const [k, button] of [...list.children].entries())
        button.ariaPressed = String(k === predictionIndex);
      canvas.ariaLabel = t("The photo, bright where it raises the score of “{name}”.", top[predictionIndex]);
      const [heatmap] = decodeBitmaps(top[predictionIndex].grad_cam, 1);
      render((context, box) => drawPhoto(context, box, photo, heatmap));
    },
  );
}
