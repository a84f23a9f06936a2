/** Diagram of one recurrent unit, drawn in a fixed coordinate system that is scaled to fit. */

import { toRows } from "../../api/frame-decoder.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createDiscs, createPolyline, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette, interpolateColor } from "../../plot/colors.ts";
import { createColorScale, GATE_SYMBOLS } from "./colors.ts";

/** Keyed by symbol, such as "h" or "c". */
type CellValues = Record<string, number>;

const [WIDTH, HEIGHT] = [330, 260];
/** y coordinates of the cell state line, the gates, and the line that feeds the gates. */
const [CELL_STATE_Y, GATE_Y, INPUT_BUS_Y] = [42, 158, 204];

export const formatCellValue = (value: number) =>
  value.toFixed(Math.abs(value) < 10 ? 2 : 1).replace("-", "−");

export function drawCell(context: Context2D, box: Box, current: CellValues, previous: CellValues) {
  const zoom = Math.min(box.width / WIDTH, box.height / HEIGHT, 1.6);
  context.translate((box.width - zoom * WIDTH) / 2, (box.height - zoom * HEIGHT) / 2);
  context.scale(zoom, zoom);
  const body = new Path2D();
  body.roundRect(48, 12, WIDTH - 96, INPUT_BUS_Y + 4, 12);
  fillPath(context, body, getPalette().neutral);
  strokePath(context, body, getPalette().border);
  ("c" in current ? drawLstm : drawRnn)(context, current, previous);
}

function drawLstm(context: Context2D, current: CellValues, previous: CellValues) {
  const [f, i, g, o] = [80, 135, 190, 245];
  const [productY, outputX] = [100, 262];
  drawConnection(context, [40, CELL_STATE_Y, f - 11, CELL_STATE_Y], "c", previous.c);
  drawConnection(context, [f, CELL_STATE_Y, g - 11, CELL_STATE_Y], "c", current.f * previous.c);
  drawConnection(context, [g, CELL_STATE_Y, 289, CELL_STATE_Y], "c", current.c);
  drawConnection(context, [f, GATE_Y, f, CELL_STATE_Y + 12], "f", current.f);
  drawConnection(context, [i, GATE_Y, i, productY, g - 12, productY], "i", current.i);
  drawConnection(context, [g, GATE_Y, g, productY + 12], "g", current.g);
  drawConnection(context, [g, productY, g, CELL_STATE_Y + 12], "c", current.i * current.g);
  drawConnection(context, [o, CELL_STATE_Y, o, productY + 2], "c", current.c);
  drawConnection(context, [o, GATE_Y, o, productY + 26], "o", current.o);
  drawConnection(
    context,
    [o, productY + 14, outputX + 12, productY + 14, outputX + 12, INPUT_BUS_Y, 289, INPUT_BUS_Y],
    "h",
    current.h,
  );
  for (const x of [f, i, g, o]) drawConnection(context, [40, INPUT_BUS_Y, x, INPUT_BUS_Y, x, GATE_Y + 22]);
  drawInput(context, f, current.x);

  for (const [sign, x, y] of [
    ["×", f, CELL_STATE_Y],
    ["+", g, CELL_STATE_Y],
    ["×", g, productY],
    ["×", o, productY + 14],
  ] as const)
    drawOperator(context, sign, x, y);
  drawBlock(context, o, 74, 34, 18, getPalette().panelBackground);
  drawLabel(context, "tanh", o, 74, { color: getPalette().foreground });
  drawLabel(context, t("kept"), (f + g) / 2, CELL_STATE_Y - 14);
  drawLabel(context, t("written"), g - 8, 74, { align: "right" });
  const gates = { f: [f, t("forget")], i: [i, t("input")], g: [g, t("cell")], o: [o, t("output")] };
  for (const [symbol, [x, name]] of Object.entries(gates))
    drawValueBlock(context, Number(x), GATE_Y, `${name} ${symbol}`, symbol, current[symbol]);
  drawValueBlock(context, 20, CELL_STATE_Y, "c", "c", previous.c, 38, "t−1");
  drawValueBlock(context, 310, CELL_STATE_Y, "c", "c", current.c, 38, "t");
  drawValueBlock(context, 20, INPUT_BUS_Y, "h", "h", previous.h, 38, "t−1");
  drawValueBlock(context, 310, INPUT_BUS_Y, "h", "h", current.h, 38, "t");
}

function drawRnn(context: Context2D, current: CellValues, previous: CellValues) {
  const [y, weightsX, sumX, tanhX] = [92, 88, 150, 218];
  drawConnection(context, [40, y, sumX - 12, y], "h", previous.h);
  drawConnection(context, [sumX, y, tanhX - 26, y]);
  drawConnection(context, [tanhX, y, 289, y], "h", current.h);
  drawConnection(context, [sumX, INPUT_BUS_Y, sumX, y + 12], "x", current.x);
  drawInput(context, sumX, current.x);
  drawOperator(context, "+", sumX, y);
  for (const [text, x, blockY] of [
    ["× U", weightsX, y],
    ["× W", sumX, GATE_Y],
    ["tanh", tanhX, y],
  ] as const) {
    drawBlock(context, x, blockY, 48, 28, getPalette().panelBackground);
    drawLabel(context, text, x, blockY, { color: getPalette().foreground, size: 13 });
  }
  drawLabel(context, t("The only path from the past leads"), WIDTH / 2, 36);
  drawLabel(context, t("through U and tanh, at every step."), WIDTH / 2, 51);
  drawValueBlock(context, 20, y, "h", "h", previous.h, 38, "t−1");
  drawValueBlock(context, 310, y, "h", "h", current.h, 38, "t");
}

function drawInput(context: Context2D, x: number, value: number) {
  drawConnection(context, [x, HEIGHT - 20, x, INPUT_BUS_Y + 2], "x", value);
  drawBlock(context, x, HEIGHT - 13, 70, 22, getValueTint("x", value));
  drawLabel(context, `x = ${formatCellValue(value)}`, x, HEIGHT - 13, {
    color: getPalette().foreground,
    size: 12,
  });
}

/**
 * Draws an arrow whose width increases with the magnitude of `value`.
 * @param coordinates alternating x and y
 */
function drawConnection(context: Context2D, coordinates: number[], symbol = "", value = 0) {
  const points = toRows({ shape: [coordinates.length / 2, 2], data: Float32Array.from(coordinates) });
  const { borderStrong, classes } = getPalette();
  const strength = Math.min(1, Math.abs(value));
  const color = interpolateColor(
    borderStrong,
    classes[GATE_SYMBOLS.includes(symbol) ? 2 : Number(value > 0)],
    Math.min(1, 4 * strength),
  );
  const path = createPolyline(points);
  path.addPath(createArrow(points[points.length - 2], points[points.length - 1], 6));
  strokePath(context, path, color, 1.25 + 2.5 * strength);
}

function drawOperator(context: Context2D, sign: string, x: number, y: number) {
  const { panelBackground, foreground } = getPalette();
  fillPath(context, createDiscs([[x, y]], 9), panelBackground);
  strokePath(context, createDiscs([[x, y]], 9), foreground, 1.25);
  drawLabel(context, sign, x, y, { color: foreground, size: 14 });
}

function drawBlock(context: Context2D, x: number, y: number, width: number, height: number, color: string) {
  const path = new Path2D();
  path.roundRect(x - width / 2, y - height / 2, width, height, 6);
  fillPath(context, path, color);
  strokePath(context, path, getPalette().borderStrong);
}

/** Returns a value's color, pale enough to be a text background. */
const getValueTint = (symbol: string, value: number) =>
  interpolateColor(getPalette().panelBackground, createColorScale(symbol).getColor(value), 0.45);

/** Draws a block with `name` above `value`. */
function drawValueBlock(
  context: Context2D,
  x: number,
  y: number,
  name: string,
  symbol: string,
  value: number,
  width = 50,
  subscript = "",
) {
  const color = getPalette().foreground;
  drawBlock(context, x, y, width, 38, getValueTint(symbol, value));
  const shift = 2 * subscript.length;
  drawLabel(context, name, x - shift, y - 9, { color });
  drawLabel(context, subscript, x - shift + 4, y - 5, { color, size: 8, align: "left" });
  drawLabel(context, formatCellValue(value), x, y + 9, { color, size: 12 });
}
