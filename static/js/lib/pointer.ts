/** Pointer and keyboard input on a plot. */

import type { Box } from "./geometry.ts";

/** The [dx, dy] direction of each arrow key, with y pointing up. */
const ARROW_KEY_DIRECTIONS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Returns an event's position in data coordinates, clamped to the extent. */
export function toDataCoordinates(
  { offsetX, offsetY }: MouseEvent,
  box: Box,
  [left, right, bottom, top]: number[],
) {
  return [
    clamp(left + ((offsetX - box.x) / box.width) * (right - left), left, right),
    clamp(top - ((offsetY - box.y) / box.height) * (top - bottom), bottom, top),
  ];
}

export const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Rounds `value` to `decimals` decimal places, which keeps URLs short. */
export const roundToDecimals = (value: number, decimals: number) => Number(value.toFixed(decimals));

export function addDragListener(
  element: HTMLElement,
  handleDrag: (event: PointerEvent, isStart: boolean) => void,
) {
  element.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    handleDrag(event, true);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) handleDrag(event, false);
  });
}

export function addArrowKeyListener(
  element: HTMLElement,
  handleArrowKey: (dx: number, dy: number, event: KeyboardEvent) => void,
) {
  element.addEventListener("keydown", (event) => {
    if (!ARROW_KEY_DIRECTIONS[event.key]) return;
    event.preventDefault();
    handleArrowKey(ARROW_KEY_DIRECTIONS[event.key][0], ARROW_KEY_DIRECTIONS[event.key][1], event);
  });
}
