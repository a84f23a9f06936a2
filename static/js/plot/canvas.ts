import { getCssVariable } from "../lib/dom.ts";
import type { Box } from "../lib/geometry.ts";
import { throttleByCpuShare } from "../lib/throttle.ts";
import { getPalette } from "./colors.ts";

export type Context2D = CanvasRenderingContext2D;
export type DrawFunction = (context: Context2D, box: Box) => void;

const fontFamily = getCssVariable("font-text");

/** The render function of each canvas that has a renderer. */
const renderers: WeakMap<HTMLCanvasElement, () => void> = new WeakMap();
/** Overrides `devicePixelRatio` while a canvas is exported as an image; otherwise 0. */
let exportPixelRatio = 0;

function getContext2D(canvas: HTMLCanvasElement) {
  return canvas.getContext("2d", { willReadFrequently: true }) as Context2D;
}

/** Clears a canvas and resizes it to `box`, at device resolution. */
function resetCanvas(context: Context2D, box: Box) {
  const [width, height] = [box.width, box.height].map((size) =>
    Math.ceil(size * (exportPixelRatio || devicePixelRatio)),
  );
  if (context.canvas.width === width && context.canvas.height === height) context.reset();
  else Object.assign(context.canvas, { width, height });
  context.scale(width / box.width, height / box.height);
  context.translate(-box.x, -box.y);
  context.lineJoin = context.lineCap = "round";
}

/**
 * Returns a throttled renderer for a canvas that is sized by CSS. Draw functions use CSS pixels, are rendered
 * at device resolution, and run again on resize.
 * @param cpuShare the maximum fraction of the main thread's time to spend rendering
 */
export function createCanvasRenderer(
  canvas: HTMLCanvasElement,
  cpuShare: number = 0.2,
): (draw: DrawFunction) => void {
  const context = getContext2D(canvas);
  const throttle = throttleByCpuShare(cpuShare);
  let box = { x: 0, y: 0, width: 0, height: 0 };
  let latestDraw: DrawFunction | undefined;

  function render() {
    if (!latestDraw || !box.width || !box.height) return;
    resetCanvas(context, box);
    latestDraw(context, box);
    context.getImageData(0, 0, 1, 1); // Force the deferred drawing, so that the throttle measures its cost.
  }

  new ResizeObserver(([{ contentRect }]) => {
    box = { x: 0, y: 0, width: Math.round(contentRect.width), height: Math.round(contentRect.height) };
    render();
  }).observe(canvas);
  renderers.set(canvas, render);

  return (draw) => {
    latestDraw = draw;
    throttle(render);
  };
}

/**
 * Returns the canvas as a PNG data URL.
 * @param pixelRatio image pixels per CSS pixel
 */
export function toDataUrl(canvas: HTMLCanvasElement, pixelRatio: number) {
  const render = renderers.get(canvas);
  exportPixelRatio = pixelRatio;
  render?.();
  const dataUrl = canvas.toDataURL();
  exportPixelRatio = 0;
  render?.();
  return dataUrl;
}

/** Caches an expensive draw function's output in an offscreen canvas, until the size changes. */
export function cacheDrawing(draw: DrawFunction): DrawFunction {
  const offscreen = getContext2D(document.createElement("canvas"));
  let cachedSize = "";
  return (context, box) => {
    const size = `${box.width} ${box.height} ${exportPixelRatio || devicePixelRatio}`;
    if (size !== cachedSize) {
      resetCanvas(offscreen, box);
      draw(offscreen, box);
      cachedSize = size;
    }
    context.drawImage(offscreen.canvas, box.x, box.y, box.width, box.height);
  };
}

/** Returns the largest square centered in a box. */
export function fitSquare({ x, y, width, height }: Box): Box {
  const side = Math.min(width, height);
  const [left, top] = [width, height].map((size) => Math.floor((size - side) / 2));
  return { x: x + left, y: y + top, width: side, height: side };
}

export function insetBox(
  { x, y, width, height }: Box,
  {
    left = 0,
    right = 0,
    top = 0,
    bottom = 0,
  }: { left?: number; right?: number; top?: number; bottom?: number },
): Box {
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}

/** Calls `draw` with the context clipped to `box`. */
export function withClip(context: Context2D, box: Box, draw: () => void) {
  context.save();
  context.beginPath();
  context.rect(box.x, box.y, box.width, box.height);
  context.clip();
  draw();
  context.restore();
}

export function strokePath(context: Context2D, path: Path2D, color: string, width: number = 1) {
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke(path);
}

export function fillPath(context: Context2D, path: Path2D, color: string) {
  context.fillStyle = color;
  context.fill(path);
}

/** Returns a path that joins `points`, which are in pixels, with straight segments. */
export function createPolyline(points: number[][]) {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}

/** Returns a path with a disc at each of `points`, which are in pixels. */
export function createDiscs(points: number[][], radius: number) {
  const path = new Path2D();
  for (const [x, y] of points) {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
  return path;
}

/** Draws small text, vertically centered on `y`. A halo keeps it legible on any background. */
export function drawLabel(
  context: Context2D,
  text: string,
  x: number,
  y: number,
  {
    align = "center",
    color,
    halo = false,
    size = 11,
  }: { align?: CanvasTextAlign; color?: string; halo?: boolean; size?: number } = {},
) {
  const { foreground, muted, panelBackground } = getPalette();
  context.font = `${halo ? 600 : 400} ${size}px ${fontFamily}`;
  context.textAlign = align;
  context.textBaseline = "middle";
  if (halo) {
    context.strokeStyle = panelBackground;
    context.lineWidth = 3;
    context.strokeText(text, x, y);
  }
  context.fillStyle = color ?? (halo ? foreground : muted);
  context.fillText(text, x, y);
}

/** Converts row-major opaque RGBA pixels to a drawable image. */
export function createBitmap(pixels: Uint32Array<ArrayBuffer>, width: number) {
  const image = new OffscreenCanvas(width, pixels.length / width);
  const context = image.getContext("2d", { willReadFrequently: true });
  context?.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
  return image;
}

/** Truncates `text` with an ellipsis, to about `width` pixels at the label font size. */
export function truncateText(text: string, width: number) {
  const characters = [...text];
  const maxLength = Math.max(2, Math.floor(width / (/[\u2e80-\u9fff]/.test(text) ? 11 : 6)));
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : text;
}
