import { positionElement, queryRequired } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { addArrowKeyListener, clamp } from "../../lib/pointer.ts";
import type { Actions } from "../../run/actions.ts";
import { createComparisonEdits, getStartPoint } from "./spec-builders.ts";
import type { OptimizersStore } from "./state.ts";
import { createNormalizer } from "./trajectories.ts";

/** Fractions of the plot that an arrow key moves, without and with Shift. */
const [SMALL_STEP, LARGE_STEP] = [0.01, 0.1];

/**
 * The handle that marks the start point. It moves by dragging, by clicking on the plot, or with the arrow
 * keys.
 * @param overlay the element that covers the plot
 * @returns a function that sets the plot's bounding box
 */
export function mountStartHandle(
  overlay: HTMLElement,
  store: OptimizersStore,
  actions: Actions,
): (box: Box) => void {
  const [handle, handleLabel] = [queryRequired(overlay, "button"), queryRequired(overlay, "span")];
  const { getSelectedRun, moveStart } = createComparisonEdits(store, actions);
  const getStartFractions = () =>
    createNormalizer(store.get("lossSurface").extent)(getStartPoint(getSelectedRun()) ?? [0, 0]);

  /** @param fractions x and y, from 0 to 1, measured from the bottom left */
  function moveTo(fractions: number[]) {
    const { extent } = store.get("lossSurface");
    const point = fractions.map((fraction, axis) => {
      const [low, high] = extent.slice(2 * axis);
      // Round to about one pixel, because the coordinates are written to the URL.
      const digits = Math.max(0, Math.ceil(Math.log10(300 / (high - low))));
      return Number((low + clamp(fraction, 0, 1) * (high - low)).toFixed(digits));
    });
    moveStart(point);
  }

  function moveToPointer({ clientX, clientY }: MouseEvent) {
    const { left, bottom, width, height } = overlay.getBoundingClientRect();
    moveTo([(clientX - left) / width, (bottom - clientY) / height]);
  }

  let isDragging = false;
  overlay.onpointerdown = (event) => {
    // A touch outside the handle may be a scroll gesture, so only a tap moves the start point.
    isDragging = !event.button && (event.pointerType !== "touch" || event.target === handle);
    if (!isDragging) return;
    overlay.setPointerCapture(event.pointerId);
    if (event.target !== handle) moveToPointer(event);
  };
  overlay.onpointermove = (event) => {
    if (isDragging && overlay.hasPointerCapture(event.pointerId)) moveToPointer(event);
  };
  overlay.onclick = (event) => {
    if (!isDragging && event.target === overlay) moveToPointer(event);
  };
  addArrowKeyListener(handle, (dx, dy, { shiftKey }) => {
    const [[x, y], step] = [getStartFractions(), shiftKey ? LARGE_STEP : SMALL_STEP];
    moveTo([x + step * dx, y + step * dy]);
  });

  store.watch(["spec", "selectedIndex", "lossSurface"], () => {
    if (!getStartPoint(getSelectedRun())) return;
    const [x, y] = getStartFractions().map((fraction) => `${100 * clamp(fraction, 0, 1)}%`);
    Object.assign(handle.style, { left: x, bottom: y });
  });

  store.watch(["run"], ({ step }) => {
    if (handleLabel.hidden !== step > 0) handleLabel.hidden = step > 0; // The label would cover the first steps.
  });

  return (box) => {
    positionElement(overlay, box).hidden = false;
  };
}
