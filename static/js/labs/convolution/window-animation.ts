import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { expandToRank } from "./presets.ts";
import type { ConvolutionStore } from "./state.ts";

const STEP_INTERVAL_MS = { numbers: 900, photo: 300 };

/**
 * Animates the window. Its position, the store's `outputPosition`, is a [channel, row, column] of the output.
 */
export function mountWindowAnimation(root: HTMLElement, store: ConvolutionStore) {
  const playButton = queryRequired(root, "[name=play]");
  let shape = [1, 1, 1];

  function advanceWindow() {
    const [channel, row, column] = store.get("outputPosition");
    const [channels, rows, columns] = shape;
    const nextIndex = (channel * rows + row) * columns + column + 1;
    const flatRow = Math.floor(nextIndex / columns);
    store.set({
      outputPosition: [Math.floor(flatRow / rows) % channels, flatRow % rows, nextIndex % columns],
    });
  }

  function runAnimationLoop() {
    if (store.get("playing") && store.get("terms") && !store.get("isHovered") && !document.hidden)
      advanceWindow();
    setTimeout(
      runAnimationLoop,
      store.get("response")?.photo ? STEP_INTERVAL_MS.photo : STEP_INTERVAL_MS.numbers,
    );
  }

  store.set({ playing: !matchMedia("(prefers-reduced-motion: reduce)").matches });
  playButton.onclick = () => store.set({ playing: !store.get("playing") });
  queryRequired(root, "[name=step]").onclick = () => {
    store.set({ playing: false });
    if (store.get("outputPosition")) advanceWindow();
  };
  store.watch(["playing"], (playing) => {
    playButton.textContent = playing ? t("Pause") : t("Play");
  });
  store.watch(["response"], ({ output, photo }) => {
    const planes: number[][][] = expandToRank(output, 3);
    const newShape = [planes.length, planes[0].length, planes[0][0].length];
    // Start a photo near its subject: the corner has little detail, and the animation would take long to
    // leave it.
    const start = photo ? [0, Math.floor(newShape[1] / 2), Math.floor(newShape[2] / 4)] : [0, 0, 0];
    const position = String(newShape) === String(shape) ? (store.get("outputPosition") ?? start) : start;
    shape = newShape;
    store.set({ outputPosition: position, positionedSpec: store.get("requestedSpec") });
  });
  runAnimationLoop();
}
