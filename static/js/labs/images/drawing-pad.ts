import { addArrowKeyListener, addDragListener, clamp } from "../../lib/pointer.ts";
import { createCanvasRenderer, createDiscs, createPolyline, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { ImagesStore } from "./state.ts";

/** These limits match the server's validation of strokes. */
const [MAX_STROKE_COUNT, MAX_POINTS_PER_STROKE] = [12, 200];
/** Distances in pad coordinates, which range from 0 to 100. */
const [MIN_POINT_DISTANCE, KEYBOARD_STEP] = [3, 10];

/** A drawing canvas that updates and renders the store's `drawnStrokes`. */
export function mountDrawingPad(canvas: HTMLCanvasElement, store: ImagesStore) {
  const render = createCanvasRenderer(canvas);

  /** @param isStart whether `point` starts a new stroke */
  function drawTo(point: number[], isStart: boolean) {
    const strokes: number[][][] = store.get("drawnStrokes");
    const stroke = strokes.at(-1);
    if (isStart || !stroke)
      return store.set({ drawnStrokes: [...strokes, [point]].slice(-MAX_STROKE_COUNT) });
    const lastPoint = stroke[stroke.length - 1];
    if (Math.hypot(point[0] - lastPoint[0], point[1] - lastPoint[1]) < MIN_POINT_DISTANCE) return;
    const updatedStrokes =
      stroke.length < MAX_POINTS_PER_STROKE
        ? strokes.with(-1, [...stroke, point])
        : [...strokes, [lastPoint, point]];
    store.set({ drawnStrokes: updatedStrokes.slice(-MAX_STROKE_COUNT) });
  }

  addDragListener(canvas, ({ offsetX, offsetY }, isStart) => {
    const point = [offsetX, offsetY].map((offset) => Math.round((100 * offset) / canvas.clientWidth));
    drawTo(point, isStart);
  });
  addArrowKeyListener(canvas, (dx, dy, { shiftKey }) => {
    const previousCursor = store.get("cursorPosition") ?? [50, 50];
    const cursor = [previousCursor[0] + KEYBOARD_STEP * dx, previousCursor[1] - KEYBOARD_STEP * dy].map(
      (coordinate) => clamp(coordinate, 0, 100),
    );
    store.set({ cursorPosition: cursor });
    if (!shiftKey) return;
    if (String(store.get("drawnStrokes").at(-1)?.at(-1)) !== String(previousCursor))
      drawTo(previousCursor, true);
    drawTo(cursor, false);
  });
  canvas.onblur = () => store.set({ cursorPosition: null });

  store.set({ drawnStrokes: [], cursorPosition: null });
  store.watch(["drawnStrokes", "cursorPosition"], (strokes: number[][][], cursor) =>
    render((context, box) => {
      context.scale(box.width / 100, box.width / 100);
      // Duplicate the first point with a tiny offset, so that a tap draws a dot.
      for (const stroke of strokes)
        strokePath(context, createPolyline([[stroke[0][0] + 0.01, stroke[0][1]], ...stroke]), "#ffffff", 8);
      if (cursor) strokePath(context, createDiscs([cursor], 6), getPalette().classes[0], 2);
    }),
  );
}
