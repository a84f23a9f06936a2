/** Color scales for states and gates. */

import { getPalette, toColorIndex } from "../../plot/colors.ts";

export const GATE_SYMBOLS = ["f", "i", "o"];

/**
 * Gates range from 0 to 1, and the other values from −1 to 1 or beyond.
 * @param name an array name of the `steps` visualization
 */
export function createColorScale(name: string) {
  const { signed, classes } = getPalette().strong;
  const isGate = GATE_SYMBOLS.includes(name);
  const colormap = isGate ? classes[2] : signed;
  const toLevel = (value: number) => toColorIndex(isGate ? value : (1 + value) / 2);
  return {
    colormap,
    getColor: (value: number) => colormap.colors[toLevel(value)],
    getPixel: (value: number) => colormap.pixels[toLevel(value)],
  };
}
