import assert from "node:assert/strict";
import { test } from "node:test";
import { traceIsolines, upsampleGrid } from "../../static/js/plot/grid.ts";

test("the contour of a paraboloid is a closed circle", () => {
  const [centerX, centerY, radius] = [0.4, 0.6, 0.25];
  const values = Float32Array.from(
    { length: 121 },
    (_, index) => ((index % 11) / 10 - centerX) ** 2 + (1 - Math.floor(index / 11) / 10 - centerY) ** 2,
  );

  const [contour, ...otherContours] = traceIsolines(upsampleGrid({ side: 11, values }, 80), radius ** 2);

  assert.deepEqual(otherContours, []);
  assert.deepEqual(contour[0], contour.at(-1));
  for (const [x, y] of contour) assert.ok(Math.abs(Math.hypot(x - centerX, y - centerY) - radius) < 1e-3);
});
