/** Renders a matrix as numeric cells, or as an image if it is too large to read. */

import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort, parseNumber } from "../../lib/number-format.ts";
import { addArrowKeyListener } from "../../lib/pointer.ts";
import { createBitmap } from "../../plot/canvas.ts";
import { getPalette, toColorIndex } from "../../plot/colors.ts";

/** A matrix of cell values. `null` is padding that max pooling ignores. */
type CellValues = (number | null)[][];
type Area = { row: number; column: number; rows: number; columns: number };
type CellChangeHandler = (row: number, column: number, value: number) => void;

const MAX_CELLS_PER_SIDE = 24;

export const formatCell = (value: number | null) =>
  value === null ? "−∞" : formatShort(Math.abs(value) < 1e-12 ? 0 : value, 4);

export function createNumberGrid(
  values: CellValues,
  {
    label,
    margin: [top, left] = [0, 0],
    padValue = 0,
    asImage = false,
    onChange,
  }: {
    label: string;
    /** The number of padding rows and columns on each side. */
    margin?: number[];
    /** The value of the padding cells. */
    padValue?: number | null;
    asImage?: boolean;
    /** If given, the cells are editable. */
    onChange?: CellChangeHandler;
  },
) {
  const [height, width] = [values.length, values[0].length];
  const [rows, columns] = [height + 2 * top, width + 2 * left];
  const element = createElement("div", { class: "number-grid", role: "group", "aria-label": label });
  element.style.cssText = `--rows: ${rows}; --columns: ${columns}`;
  const canvas =
    asImage || Math.max(rows, columns) > MAX_CELLS_PER_SIDE
      ? createElement("canvas", { width, height })
      : null;
  const cells = canvas
    ? []
    : values.map((rowValues, row) => rowValues.map((_, column) => createCell(row, column)));

  function createCell(row: number, column: number) {
    if (!onChange) return createElement("span");
    const name = t("Row {row}, column {column}", { row: row + 1, column: column + 1 });
    const input = createElement("input", {
      "aria-label": name,
      tabindex: row + column ? -1 : 0,
      autocomplete: "off",
    });
    input.onfocus = () => input.select();
    input.onchange = () => {
      const value = parseNumber(input.value);
      input.setCustomValidity(Number.isFinite(value) ? "" : t("Enter a number, such as −0.5."));
      if (input.reportValidity()) onChange(row, column, value);
    };
    addArrowKeyListener(input, (dx, dy) =>
      element.querySelectorAll("input")[(row - dy) * width + column + dx]?.focus(),
    );
    return input;
  }

  /** Positions `overlay` over `area`, whose coordinates include the padding. */
  function positionOverlay(overlay: HTMLElement, area: Area) {
    for (const [name, count] of Object.entries(area))
      overlay.style.setProperty(`--overlay-${name}`, String(count));
    if (overlay.parentNode !== element) element.append(overlay);
  }

  function show(values: CellValues) {
    const numbers = values.flat().map((value) => value ?? 0);
    if (canvas)
      return void canvas.getContext("2d")?.drawImage(createBitmap(toRgbaPixels(numbers), width), 0, 0);
    const maxMagnitude = Math.max(...numbers.map(Math.abs)) || 1;
    for (const [index, cellElement] of cells.flat().entries()) {
      const text = formatCell(values[Math.floor(index / width)][index % width]);
      if (cellElement instanceof HTMLInputElement) syncInputValue(cellElement, text);
      else cellElement.textContent = text;
      cellElement.style.background =
        getPalette().pale.signed.colors[toColorIndex(0.5 + numbers[index] / maxMagnitude / 2)];
      cellElement.style.setProperty("--character-count", String(text.length));
    }
  }

  if (canvas) positionOverlay(canvas, { row: top, column: left, rows: height, columns: width });
  else
    for (let row = 0; row < rows; row++)
      for (let column = 0; column < columns; column++)
        element.append(
          cells[row - top]?.[column - left] ??
            createElement("span", { class: "padding" }, formatCell(padValue)),
        );
  show(values);
  return {
    element,
    container: createElement("div", { class: "grid-container" }, element),
    show,
    positionOverlay,
  };
}

/**
 * Sets the input's text, unless the input is focused and its stored value is unchanged. A response to an
 * earlier edit thus cannot overwrite text that is being typed.
 */
function syncInputValue(input: HTMLInputElement, text: string) {
  if (input === document.activeElement && text === input.defaultValue) return;
  input.value = input.defaultValue = text;
  input.setCustomValidity("");
}

/**
 * Converts values to pixels: grayscale if they are mostly positive, and otherwise a diverging colormap.
 * Magnitudes are clipped at the 99th percentile.
 */
function toRgbaPixels(numbers: number[]) {
  const maxMagnitude = Float64Array.from(numbers, Math.abs).sort()[Math.floor(0.99 * numbers.length)] || 1;
  const isSigned = numbers.filter((value) => value < 0).length > numbers.length / 5;
  const { pixels } = getPalette().strong.signed;
  return Uint32Array.from(numbers, (value) =>
    isSigned
      ? pixels[toColorIndex(0.5 + value / maxMagnitude / 2)]
      : 0xff000000 + 0x010101 * toColorIndex(value / maxMagnitude),
  );
}
