import type { Tensor, Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { bindLossSurface, describePlane } from "../../panels/landscape-canvas.ts";
import { createCanvasRenderer, withClip } from "../../plot/canvas.ts";
import type { Grouping } from "./grouping.ts";
import { getRunColor } from "./metrics.ts";
import type { ComparisonStore } from "./state.ts";

/** Plots every run's trajectory on one loss landscape. */
export function mountComparisonTrajectories(root: HTMLElement, store: ComparisonStore) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.15);
  const createDrawFunction = bindLossSurface(root, store, "paths");
  /** Per member: the trajectory from the server, plus the positions received since. */
  let trajectories: number[][][] = [];

  bindEmptyState(root, store, "paths");

  store.watch(["paths"], ({ arrays, info }: Visualization) => {
    const points = toPoints(arrays.paths);
    const [count, length] = arrays.paths.shape;
    trajectories = Array.from({ length: count }, (_, index) =>
      points.slice(index * length, (index + 1) * length),
    );
    setText(queryRequired(root, ".note"), describePlane(info.share));
  });

  store.watch(["positions"], ({ arrays, info }: Visualization) => {
    if (info.plane !== store.get("paths")?.info.plane) return;
    for (const [index, point] of toPoints(arrays[""]).entries()) trajectories[index].push(point);
  });

  store.watch(
    ["paths", "grouping", "positions", "is3d", "camera", "theme"],
    ({ info }, { members }: Grouping, _, is3d) => {
      const names = members.map(({ name }) => name.split(" · ")[0]);
      // In 3-D any two endpoints can overlap, so label only one.
      const endLabels = is3d ? { [info.leader]: names[info.leader] } : mergeEndLabels(trajectories, names);
      setText(
        queryRequired(root, ".explanation"),
        t("The surface is exact along the trajectory of {name}. The other trajectories are projections.", {
          name: names[info.leader],
        }),
      );
      const styledTrajectories = trajectories.map((points, index) => ({
        points,
        color: getRunColor(members[index]),
        start: index === info.leader ? t("start") : undefined,
        end: endLabels[index],
      }));
      const draw = createDrawFunction(styledTrajectories);
      render((context, box) => withClip(context, box, () => draw(context, box)));
    },
  );
}

/**
 * Returns one label per trajectory. Nearby endpoints share a label at the lowest of them, which is omitted if
 * it would have more than 3 names.
 */
function mergeEndLabels(trajectories: number[][][], names: string[]) {
  const endpoints = trajectories.map((points) => points[points.length - 1]);
  const endLabels: string[][] = names.map(() => []);
  for (const index of [...endpoints.keys()].sort((a, b) => endpoints[a][1] - endpoints[b][1])) {
    const [x, y] = endpoints[index];
    const nearbyIndex = endpoints.findIndex(
      (endpoint, otherIndex) =>
        endLabels[otherIndex].length && Math.abs(endpoint[0] - x) < 0.16 && Math.abs(endpoint[1] - y) < 0.08,
    );
    endLabels[nearbyIndex < 0 ? index : nearbyIndex].push(names[index]);
  }
  return endLabels.map((mergedNames) => (mergedNames.length > 3 ? "" : mergedNames.join(t(", "))));
}

/** Limits each point's norm to 10, so that the canvas can still draw the line of a diverging run. */
function toPoints({ data }: Tensor) {
  return Array.from({ length: data.length / 2 }, (_, index) => {
    const [x, y] = data.subarray(2 * index, 2 * index + 2);
    const scaleDivisor = Math.max(1, Math.hypot(x, y) / 10);
    return [x / scaleDivisor, y / scaleDivisor];
  });
}
