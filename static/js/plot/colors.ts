import { getCssVariable } from "../lib/dom.ts";

/** Parses a six-digit hex color, such as "#1f7a80", to [red, green, blue]. */
const parseHexColor = (color: string) =>
  [1, 3, 5].map((offset) => Number.parseInt(color.slice(offset, offset + 2), 16));

/** Interpolates linearly between two hex colors, with `fraction` from 0 to 1. */
export function interpolateColor(from: string, to: string, fraction: number) {
  const target = parseHexColor(to);
  const mixed = parseHexColor(from).map((value, index) =>
    Math.round(value + (target[index] - value) * fraction),
  );
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

/** 256 colors, as CSS strings and as RGBA pixels. */
export type Colormap = { colors: string[]; pixels: Uint32Array };

/** The colors are computed on first use, because a page needs only a few of the palette's colormaps. */
function createColormap(getColor: (fraction: number) => string): Colormap {
  let colors: string[] | undefined;
  let pixels: Uint32Array | undefined;
  return {
    get colors() {
      colors ??= Array.from({ length: 256 }, (_, index) => getColor(index / 255));
      return colors;
    },
    get pixels() {
      pixels ??= new Uint32Array(
        Uint8Array.from(this.colors.flatMap((color) => [...parseHexColor(color), 255])).buffer,
      );
      return pixels;
    },
  };
}

function readPalette(theme: string) {
  const [panelBackground, foreground, muted, border, borderStrong, accent, error] =
    "panel-background foreground muted border border-strong accent error".split(" ").map(getCssVariable);
  const classes = Array.from({ length: 10 }, (_, index) => getCssVariable(`class-${index}`));
  const neutral = interpolateColor(panelBackground, muted, 0.05);
  const createDivergingColormap = (strength: number) =>
    createColormap((fraction) =>
      interpolateColor(neutral, classes[fraction < 0.5 ? 0 : 1], Math.abs(2 * fraction - 1) * strength),
    );
  const createClassColormaps = (strength: number) =>
    classes.map((color) =>
      createColormap((fraction) => interpolateColor(neutral, color, fraction * strength)),
    );
  const [lowColor, midColor, highColor] =
    theme === "dark" ? ["#3fa398", "#22595e", "#1b2a35"] : ["#1f7a80", "#8fcac4", "#f0f7f4"];
  return {
    ...{ panelBackground, foreground, muted, border, borderStrong, accent, error, classes, neutral },
    /** A diverging colormap (orange, neutral, blue), and a sequential colormap for each class. */
    strong: { signed: createDivergingColormap(0.95), classes: createClassColormaps(0.95) },
    /** Paler versions, for backgrounds behind data points. */
    pale: { signed: createDivergingColormap(0.42), classes: createClassColormaps(0.42) },
    /** The loss surface's colormap, from the lowest loss to the highest. */
    lossColormap: createColormap((fraction) =>
      fraction < 0.5
        ? interpolateColor(lowColor, midColor, 2 * fraction)
        : interpolateColor(midColor, highColor, 2 * fraction - 1),
    ),
  };
}

const paletteCache: Record<string, ReturnType<typeof readPalette>> = {};

/** Returns the colors of the current theme. */
export function getPalette() {
  const theme = document.documentElement.dataset.theme ?? "light";
  paletteCache[theme] ??= readPalette(theme);
  return paletteCache[theme];
}

/** Converts a fraction from 0 to 1 to a colormap index. */
export const toColorIndex = (fraction: number) => Math.max(0, Math.min(255, Math.round(fraction * 255)));
