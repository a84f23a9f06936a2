/** Draws a 3-D surface on a 2-D canvas, because many classroom computers have no WebGL. */

import type { Box } from "../lib/geometry.ts";
import { addArrowKeyListener, addDragListener } from "../lib/pointer.ts";
import type { Camera } from "../state/shared-state.ts";
import type { Context2D } from "./canvas.ts";
import { createPolyline, fillPath, strokePath } from "./canvas.ts";
import { getPalette, interpolateColor, toColorIndex } from "./colors.ts";
import type { Grid } from "./grid.ts";
import { upsampleGrid } from "./grid.ts";

const HEIGHT_SCALE = 0.55;

/** Returns a projection from x, y and height, each from 0 to 1, to [pixel x, pixel y, depth]. */
export function createProjection(
  box: Box,
  { azimuth, elevation }: Camera,
): (x: number, y: number, height: number) => number[] {
  const [cos, sin] = [Math.cos(azimuth), Math.sin(azimuth)];
  const scaleX = Math.min(box.width / 1.45, box.height * 1.25);
  const scaleY = (box.height - 12) / (1.42 * Math.sin(elevation) + HEIGHT_SCALE * Math.cos(elevation));
  return (x, y, height) => {
    const viewX = (x - 0.5) * cos - (y - 0.5) * sin;
    const depth = (x - 0.5) * sin + (y - 0.5) * cos;
    const viewY = depth * Math.sin(elevation) + (height - 0.5) * HEIGHT_SCALE * Math.cos(elevation);
    return [box.x + box.width / 2 + viewX * scaleX, box.y + box.height / 2 - viewY * scaleY, depth];
  };
}

/** Returns the height at (x, y), by bilinear interpolation. */
export function interpolateHeight({ side, values }: Grid, x: number, y: number) {
  const [column, row] = [x, 1 - y].map((fraction) => Math.max(0, Math.min(0.9999, fraction)) * (side - 1));
  const index = Math.floor(row) * side + Math.floor(column);
  const [above, below] = [index, index + side].map(
    (left) => values[left] + (values[left + 1] - values[left]) * (column % 1),
  );
  return above + (below - above) * (row % 1);
}

export function drawSurface3d(context: Context2D, box: Box, heightMap: Grid, camera: Camera) {
  const { lossColormap: colormap, border, borderStrong } = getPalette();
  const toPixels = createProjection(box, camera);
  const outline = [0, 1, 3, 2, 0].map((corner) => [corner & 1, corner >> 1]);
  const basePlane = createPolyline(outline.map(([x, y]) => toPixels(x, y, 0)));
  fillPath(context, basePlane, `${border}60`);
  strokePath(context, basePlane, border);
  for (const [x, y] of outline)
    strokePath(
      context,
      createPolyline([toPixels(x, y, 0), toPixels(x, y, interpolateHeight(heightMap, x, y))]),
      `${borderStrong}60`,
    );

  const { side, values } = upsampleGrid(heightMap, 33);
  const corners = Array.from(values, (height, index) =>
    toPixels((index % side) / (side - 1), 1 - Math.floor(index / side) / (side - 1), height),
  );
  const cells = [...values.keys()].filter((index) => index % side < side - 1 && index < side * (side - 1));
  for (const index of cells.sort((a, b) => corners[b][2] - corners[a][2])) {
    const cornerIndices = [index, index + 1, index + side + 1, index + side, index];
    const slope = (values[index] - values[index + side + 1]) * side;
    const baseColor = colormap.colors[toColorIndex((values[index] + values[index + side + 1]) / 2)];
    const color = interpolateColor(baseColor, "#06282e", 0.09 + 0.09 * Math.tanh(slope / 2));
    const face = createPolyline(cornerIndices.map((corner) => corners[corner]));
    fillPath(context, face, color);
    strokePath(context, face, interpolateColor(color, "#3f8f90", 0.25), 0.8);
  }
}

/**
 * Rotates the camera on a drag or an arrow key.
 * @param onChange also called immediately, with the initial camera
 */
export function bindOrbitControls(
  element: HTMLElement,
  onChange: (camera: Camera) => void,
  camera = { azimuth: -0.5, elevation: 0.62 },
) {
  /** `dx` and `dy` are in pixels, with y pointing down. */
  function rotateCamera(dx: number, dy: number) {
    camera = {
      azimuth: camera.azimuth + dx / 90,
      elevation: Math.max(0.1, Math.min(1.5, camera.elevation + dy / 120)),
    };
    onChange(camera);
  }
  addDragListener(
    element,
    ({ movementX, movementY }, isStart) => isStart || rotateCamera(movementX, movementY),
  );
  addArrowKeyListener(element, (dx, dy) => rotateCamera(12 * dx, -12 * dy));
  onChange(camera);
}
