import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { createCanvasRenderer } from "../plot/canvas.ts";
import { getPalette } from "../plot/colors.ts";
import type { Trajectory } from "../plot/trajectories.ts";
import type { Store } from "../state/store.ts";
import { bindEmptyState } from "./empty-state.ts";
import { bindLossSurface, describePlane } from "./landscape-canvas.ts";

type TrajectorySample = { at: number; point: number[] };

/** The maximum number of samples to keep until the server sends a new landscape. */
const MAX_TRAJECTORY_LENGTH = 600;

/**
 * Plots the weights' trajectory over the training loss, on the plane that explains most of the trajectory's
 * variance.
 */
export function mountLossLandscape(root: HTMLElement, store: Store) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const note = queryRequired(root, ".note");
  const render = createCanvasRenderer(canvas, 0.12);
  const createDrawFunction = bindLossSurface(root, store, "landscape");
  /** The landscape's trajectory, followed by the positions received since. */
  let samples: TrajectorySample[] = [];

  bindEmptyState(root, store, "landscape");

  store.watch(["landscape"], ({ arrays: { path, epochs } }) => {
    samples = Array.from(epochs.data, (at: number, index) => ({
      at,
      point: [...path.data.slice(2 * index, 2 * index + 2)],
    }));
  });

  store.watch(["landscape", "position", "is3d", "camera", "theme"], ({ info }, { info: position }) => {
    const { at } = store.get("run");
    const isOnPlane = position.plane === info.plane;
    const current = isOnPlane ? { at, point: [position.x, position.y] } : undefined;
    if (current) samples = appendSample(samples, current);
    render(createDrawFunction([buildTrajectory(samples, at, current)]));
    setText(note, describePlane((isOnPlane ? position : info).share));
  });
}

function appendSample(samples: TrajectorySample[], sample: TrajectorySample) {
  if (sample.at <= samples[samples.length - 1].at) return samples;
  const retained =
    samples.length < MAX_TRAJECTORY_LENGTH ? samples : samples.filter((_, index) => index % 2 === 0);
  return [...retained, sample];
}

function buildTrajectory(samples: TrajectorySample[], at: number, current?: TrajectorySample): Trajectory {
  const past = samples.filter((sample, index) => index === 0 || sample.at < at);
  if (current && at > 0) past.push(current);
  return {
    points: past.map(({ point }) => point),
    color: getPalette().foreground,
    start: t("start"),
    end: t("now"),
  };
}
