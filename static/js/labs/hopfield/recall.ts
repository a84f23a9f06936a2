/** Shows a Hopfield network's state, and lets the user draw a cue on it. */

import { toRows } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort } from "../../lib/number-format.ts";
import { addArrowKeyListener, addDragListener, clamp } from "../../lib/pointer.ts";
import type { StatusMessage } from "../../panels/status-message.ts";
import { showRejectedEdit, showStatus } from "../../panels/status-message.ts";
import { createCanvasRenderer, createDiscs, fillPath, fitSquare, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import {
  createTilePath,
  drawPattern,
  drawPatternThumbnail,
  findUnitsWithBit,
  GRID_SIZE,
  getCellBox,
  getPatternName,
  storePattern,
} from "./patterns.ts";
import type { HopfieldStore } from "./state.ts";

export function mountRecall(root: HTMLElement, store: HopfieldStore, actions: Actions) {
  const canvas = queryRequired(root, ".pad", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.5);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let box = { x: 0, y: 0, width: 1, height: 1 };

  bindCueDrawing(canvas, store, actions, () => box);
  queryRequired(root, "[name=clear]").onclick = () =>
    actions.edit({ cue: "0".repeat(GRID_SIZE ** 2) }, { restart: true });
  queryRequired(root, "[name=store-pattern]").onclick = () => {
    // Without a drawn cue, the grid shows a stored pattern, usually corrupted.
    if (store.get("spec").cue) storePattern(store, actions, getDisplayedBits(store).join(""));
    else
      showRejectedEdit(
        store,
        t("This comes from a pattern that is stored already. Draw on the grid to make a new one."),
      );
  };

  store.watch(["recollection", "cursor", "isSynced", "spec", "theme"], ({ arrays, info }, cursor) => {
    const { foreground, panelBackground, border, accent, classes } = getPalette();
    showLegend([
      { name: "+1", shape: "dot", fill: classes[1] },
      { name: "−1", shape: "dot", fill: border },
      { name: t("unstable"), shape: "dot", fill: classes[0] },
      { name: t("next"), shape: "ring", fill: foreground },
      t("Drag to draw."),
    ]);
    render((context, bounds) => {
      box = fitSquare(bounds);
      drawPattern(context, box, getDisplayedBits(store));
      const centers = findUnitsWithBit(arrays.restless.data)
        .map((unit) => getCellBox(box, unit))
        .map(({ x, y, width }) => [x + width / 2, y + width / 2]);
      const dots = createDiscs(centers, box.width / 80);
      strokePath(context, dots, panelBackground, 3);
      fillPath(context, dots, classes[0]);
      if (info.next) strokePath(context, createTilePath(box, [info.next.unit]), foreground, 3);
      context.setLineDash([4, 5]);
      if (cursor !== null)
        strokePath(
          context,
          createTilePath(box, [cursor]),
          getDisplayedBits(store)[cursor] ? foreground : accent,
          2,
        );
    });
  });
  store.watch(["memories", "theme"], ({ arrays, info }) => {
    drawPatternThumbnail(
      queryRequired(root, ".target-pattern canvas", HTMLCanvasElement),
      toRows(arrays[""])[info.wanted],
    );
    drawPatternThumbnail(queryRequired(root, ".start canvas", HTMLCanvasElement), arrays.start.data);
  });
  store.watch(["recollection", "memories", "run", "setup"], ({ info }, memories, run, { spec }) => {
    for (const name of ["wrong", "restless"])
      setText(queryRequired(root, `[data-metric=${name}]`), String(run.metrics[name]));
    showStatus(
      root,
      run,
      info.outcome
        ? describeResult(info.outcome, memories, Boolean(spec.cue))
        : describeNextUpdate(info.next),
    );
  });
}

/**
 * Returns the bits to display: a drawn cue until the server acknowledges it, and otherwise the network's
 * state.
 */
function getDisplayedBits(store: HopfieldStore): number[] {
  const cue = store.get("isSynced") ? null : store.get("drawnCue");
  return cue && cue === store.get("spec").cue
    ? Array.from(cue, Number)
    : [...store.get("recollection").arrays[""].data];
}

/** Lets the user draw on the displayed state. The result becomes the cue. */
function bindCueDrawing(
  canvas: HTMLCanvasElement,
  store: HopfieldStore,
  actions: Actions,
  getBox: () => Box,
) {
  let [strokeBit, lastPoint] = [1, [0, 0]];
  store.set({ cursor: null });
  store.watch(["isSynced"], (isSynced) => isSynced && store.set({ drawnCue: null }));

  /** Returns the unit at a pixel position, or null outside the grid. */
  function findUnitAt([x, y]: number[]) {
    const box = getBox();
    const [column, row] = [x - box.x, y - box.y].map((offset) =>
      Math.floor((GRID_SIZE * offset) / box.width),
    );
    return Math.min(column, row) < 0 || Math.max(column, row) >= GRID_SIZE ? null : row * GRID_SIZE + column;
  }

  /**
   * Writes the stroke's bit to `units`. With `isNewStroke`, that bit becomes the inverse of the first unit's
   * bit.
   */
  function applyStroke(units: (number | null)[], isNewStroke: boolean) {
    if (!store.get("recollection")) return;
    const bits = getDisplayedBits(store);
    if (isNewStroke) strokeBit = units[0] === null ? 1 : 1 - bits[units[0]];
    const cue = bits.map((bit, unit) => (units.includes(unit) ? strokeBit : bit)).join("");
    if (cue === bits.join("")) return;
    if (store.get("run").state === "playing") actions.pause();
    store.set({ drawnCue: cue });
    actions.edit({ cue }, { restart: true });
  }

  addDragListener(canvas, ({ offsetX, offsetY }, isStart) => {
    // Interpolate, because a fast drag skips units between two events.
    const [x, y] = isStart ? [offsetX, offsetY] : lastPoint;
    const fractions = Array.from({ length: 2 * GRID_SIZE + 1 }, (_, index) => index / (2 * GRID_SIZE));
    const strokePoints = fractions.map((fraction) => [
      x + fraction * (offsetX - x),
      y + fraction * (offsetY - y),
    ]);
    applyStroke(strokePoints.map(findUnitAt), isStart);
    lastPoint = [offsetX, offsetY];
  });
  canvas.onpointermove = ({ offsetX, offsetY }) => store.set({ cursor: findUnitAt([offsetX, offsetY]) });
  canvas.onpointerleave = canvas.onblur = () => store.set({ cursor: null });
  addArrowKeyListener(canvas, (dx, dy) => {
    const unit = store.get("cursor") ?? 0;
    const [column, row] = [(unit % GRID_SIZE) + dx, Math.floor(unit / GRID_SIZE) - dy];
    store.set({ cursor: clamp(row, 0, GRID_SIZE - 1) * GRID_SIZE + clamp(column, 0, GRID_SIZE - 1) });
  });
  canvas.onkeydown = ({ key }) => void (key === "Enter" && applyStroke([store.get("cursor") ?? 0], true));
}

function describeNextUpdate({
  unit,
  sum,
  flips,
  fall: energyDrop,
}: {
  unit: number;
  sum: number;
  flips: boolean;
  fall: number;
}): StatusMessage {
  const values = { sum: formatShort(sum), fall: formatShort(energyDrop) };
  const text = flips
    ? t("Its weighted sum is {sum}, opposite to its state. It flips, and the energy falls by {fall}.", values)
    : t(
        "Its weighted sum is {sum}, which does not oppose its state. The state and the energy stay the same.",
        values,
      );
  return { level: "", title: t("Next: unit {number}", { number: unit + 1 }), text };
}

function describeResult(
  { code, memories: matchedIndices, distance }: { code: string; memories: number[]; distance: number },
  memories: Visualization,
  isDrawn: boolean,
): StatusMessage {
  const [name, second, third] = matchedIndices.map((index) => getPatternName(memories, index));
  const values = { name, second, third, distance, wanted: getPatternName(memories, memories.info.wanted) };
  if (code === "memory" && (isDrawn || matchedIndices[0] === memories.info.wanted))
    return { level: "good", title: t("Recalled"), text: t("This is exactly “{name}”.", values) };
  const failures: Record<string, string[]> = {
    memory: [t("Wrong pattern"), t("It started from “{wanted}”, but converged to “{name}”.", values)],
    inverted: [
      t("Inverted pattern"),
      t("This is “{name}” with every unit flipped, which has the same energy.", values),
    ],
    near: [t("Partial recall"), t("It converged near “{name}”. Units that differ: {distance}.", values)],
    mixture: [
      t("Spurious state"),
      t(
        "This state was never stored. It is a mixture (majority vote) of “{name}”, “{second}” and “{third}”, or their inverses.",
        values,
      ),
    ],
    spurious: [
      t("Spurious state"),
      t(
        "This local minimum was never stored. It is {distance} units from “{name}”, or from its inverse.",
        values,
      ),
    ],
  };
  const [title, text] = failures[code];
  return { level: code === "near" ? "" : "alarm", title, text };
}
