import { createPolyline } from "./canvas.ts";

/** Returns the path of an arrow with an open head, for stroking. Coordinates are in pixels. */
export function createArrow([fromX, fromY]: number[], [x, y]: number[], headLength = 8) {
  const angle = Math.atan2(y - fromY, x - fromX);
  const size = Math.min(headLength, Math.hypot(x - fromX, y - fromY));
  const [left, right] = [0.45, -0.45].map((angleOffset) => [
    x - size * Math.cos(angle + angleOffset),
    y - size * Math.sin(angle + angleOffset),
  ]);
  return createPolyline([[fromX, fromY], [x, y], left, [x, y], right]);
}
