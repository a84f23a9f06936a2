/** The network's tour on an editable map, and the optimal tour beside it. */

import type { Run } from "../../api/types.ts";
import { requireValue } from "../../lib/assertions.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import {
  addArrowKeyListener,
  addDragListener,
  clamp,
  roundToDecimals,
  toDataCoordinates,
} from "../../lib/pointer.ts";
import type { StatusMessage } from "../../panels/status-message.ts";
import { showRejectedEdit, showStatus } from "../../panels/status-message.ts";
import {
  createCanvasRenderer,
  createDiscs,
  createPolyline,
  drawLabel,
  fillPath,
  fitSquare,
  insetBox,
  strokePath,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import type { TspStore } from "./state.ts";
import {
  drawCities,
  drawTourEdges,
  formatExcess,
  getCityLetter,
  getMapExtent,
  toCityPixels,
} from "./tour-drawing.ts";

const MIN_CITY_COUNT = 3;
const HIT_RADIUS = 15; // In pixels.
const CURSOR_STEP_COUNT = 20; // Arrow key presses to cross the map.

const getMapArea = (bounds: Box, margin: number) =>
  insetBox(fitSquare(bounds), { left: margin, right: margin, top: margin, bottom: margin });
const formatLength = (length: number | null) =>
  length == null ? "" : t("length {length}", { length: formatNumber(length) });

export function mountTourMap(root: HTMLElement, store: TspStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.5);
  let box = { x: 0, y: 0, width: 1, height: 1 };
  bindCityEditing(canvas, store, actions, () => box);

  store.watch(["itinerary", "run", "cursor", "theme"], ({ arrays, info }, run, cursor) => {
    const { neutral, accent } = getPalette();
    const isInvalid = info.stops_of_city.map((count: number) => run.metrics.settled && count !== 1);
    setText(queryRequired(root, ".note"), formatLength(run.metrics.length));
    showStatus(root, run, describeTour(info, run));
    render((context, bounds) => {
      const [background, { x, y, width }] = [new Path2D(), fitSquare(bounds)];
      background.roundRect(x, y, width, width, 8);
      fillPath(context, background, neutral);
      box = getMapArea(bounds, 16);
      const positions = toCityPixels(box, info.cities);
      drawTourEdges(context, positions, arrays.legs, 4.5);
      drawCities(context, positions, 11, isInvalid);
      if (cursor)
        strokePath(
          context,
          createDiscs(toCityPixels(box, [cursor], getMapExtent(info.cities)), 14),
          accent,
          2,
        );
    });
  });
}

export function mountOptimalTour(root: HTMLElement, store: TspStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  store.watch(["shortest", "setup", "theme"], ({ info: { cities, order, length } }, { facts }) => {
    setText(queryRequired(root, ".note"), formatLength(length));
    showLegend([
      order
        ? t("Found by an exact search, not by the network.")
        : t("The exact search supports at most {max} cities.", { max: facts.most_solved }),
    ]);
    render((context, bounds) => {
      const positions = toCityPixels(getMapArea(bounds, 10), cities);
      if (order)
        strokePath(
          context,
          createPolyline([...order, order[0]].map((city) => positions[city])),
          getPalette().classes[2],
          3,
        );
      context.globalAlpha = order ? 1 : 0.3;
      drawCities(context, positions, 9);
      context.globalAlpha = 1;
      if (!order)
        drawLabel(context, t("Unknown"), bounds.width / 2, bounds.height / 2, { halo: true, size: 16 });
    });
  });
}

function describeTour(
  {
    order,
    stops_of_city: stopCounts,
    cities_at_stop: cityCounts,
  }: { order: number[] | null; stops_of_city: number[]; cities_at_stop: number[] },
  run: Run,
): StatusMessage {
  if (run.step === 0) {
    const text = t("Every city is equally active at every position. Only faint noise breaks the symmetry.");
    return { level: "", title: t("Undecided"), text };
  }
  if (!run.metrics.settled) {
    const counts = { placed: stopCounts.filter((count) => count === 1).length, count: stopCounts.length };
    return {
      level: "",
      title: t("Converging"),
      text: t("{placed} of {count} cities have one position.", counts),
    };
  }
  if (!order)
    return {
      level: "alarm",
      title: t("Invalid tour"),
      text: describeViolations(stopCounts, cityCounts).join(" "),
    };
  const { ratio } = run.metrics;
  const route = [...order, order[0]].map(getCityLetter).join(" ");
  if (ratio === 1) return { level: "good", title: t("Optimal tour"), text: route };
  const excess = ratio == null ? "" : t("{share} longer than the optimum.", { share: formatExcess(ratio) });
  return { level: "", title: t("Valid tour"), text: `${excess} ${route}` };
}

/**
 * Returns a sentence for each violated constraint, followed by a hint.
 * @param stopCounts the number of stops assigned to each city
 * @param cityCounts the number of cities assigned to each stop
 */
function describeViolations(stopCounts: number[], cityCounts: number[]) {
  const joinMatchingNames = (
    counts: number[],
    predicate: (count: number) => boolean,
    getName: (index: number) => unknown,
  ) => counts.flatMap((count, index) => (predicate(count) ? [getName(index)] : [])).join(", ");
  const unvisitedCities = joinMatchingNames(stopCounts, (count) => count === 0, getCityLetter);
  const repeatedCities = joinMatchingNames(stopCounts, (count) => count > 1, getCityLetter);
  const invalidStops = joinMatchingNames(
    cityCounts,
    (count) => count !== 1,
    (stop) => stop + 1,
  );
  return [
    unvisitedCities && t("Left out: {cities}.", { cities: unvisitedCities }),
    repeatedCities && t("Visited more than once: {cities}.", { cities: repeatedCities }),
    invalidStops && t("Positions without exactly one city: {stops}.", { stops: invalidStops }),
    t("Try a random restart, a lower distance weight, or more self-excitation."),
  ].filter(Boolean);
}

function bindCityEditing(canvas: HTMLCanvasElement, store: TspStore, actions: Actions, getBox: () => Box) {
  const getCities = (): number[][] => store.get("spec").cities;
  let drag = { city: -1, point: [0, 0], extent: [0, 1, 0, 1], hasMoved: true };
  store.set({ cursor: null });

  /** Returns the index of the nearest city within HIT_RADIUS, or -1. */
  function findCityAt([x, y]: number[], [left, right]: number[]) {
    const distances = getCities().map((city) => Math.hypot(city[0] - x, city[1] - y));
    const minDistance = Math.min(...distances);
    return minDistance < (HIT_RADIUS * (right - left)) / getBox().width ? distances.indexOf(minDistance) : -1;
  }

  /** Rounds to about a hundredth of the map's width, which keeps the URL short. */
  function snapPoint(point: number[], [left, right]: number[]) {
    return point.map((value) =>
      roundToDecimals(value, clamp(2 - Math.floor(Math.log10(right - left)), 0, 20)),
    );
  }

  function toggleCity(point: number[]) {
    const [cities, extent] = [getCities(), getMapExtent(getCities())];
    const [city, maxCityCount] = [findCityAt(point, extent), store.get("setup").facts.most_cities];
    const updatedCities = city < 0 ? [...cities, snapPoint(point, extent)] : cities.toSpliced(city, 1);
    if (updatedCities.length >= MIN_CITY_COUNT && updatedCities.length <= maxCityCount)
      actions.edit({ cities: updatedCities });
    else
      showRejectedEdit(
        store,
        t("A tour needs {fewest} to {max} cities.", { fewest: MIN_CITY_COUNT, max: maxCityCount }),
      );
  }

  addDragListener(canvas, (event, isStart) => {
    if (!store.get("spec")) return;
    const extent = isStart ? getMapExtent(getCities()) : drag.extent;
    const point = toDataCoordinates(event, getBox(), extent);
    if (isStart) drag = { city: findCityAt(point, extent), point, extent, hasMoved: false };
    const distance = Math.hypot(point[0] - drag.point[0], point[1] - drag.point[1]);
    drag.hasMoved ||= distance > (extent[1] - extent[0]) / 60;
    if (drag.hasMoved && drag.city >= 0)
      actions.edit({ cities: getCities().with(drag.city, snapPoint(point, extent)) });
  });
  canvas.onclick = () => void (drag.hasMoved || toggleCity(drag.point));
  addArrowKeyListener(canvas, (dx, dy) => {
    const [left, right, bottom, top] = getMapExtent(getCities());
    const [x, y] = store.get("cursor") ?? [(left + right) / 2, (bottom + top) / 2];
    const stepSize = (right - left) / CURSOR_STEP_COUNT;
    store.set({ cursor: [clamp(x + dx * stepSize, left, right), clamp(y + dy * stepSize, bottom, top)] });
  });
  canvas.onkeydown = ({ key }) =>
    void (key === "Enter" && store.get("cursor") && toggleCity(requireValue(store.get("cursor"))));
  canvas.onblur = () => store.set({ cursor: null });
}
