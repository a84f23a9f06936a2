import type { Setting } from "../api/types.ts";

const MANTISSAS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
const MAX_STEP_COUNT = 100;

/** Returns the round values that a setting's slider can take, in ascending order. */
export function computeSliderValues({ slider, type, min: lowerBound, default: defaultValue }: Setting) {
  if (!slider) return [];
  const { min, max, log } = slider;
  const roundValues = (log ? computeLogSteps(min, max) : computeLinearSteps(min, max)).map(
    (sliderValue) => +sliderValue.toPrecision(12),
  );
  const sliderValues = [min, max, defaultValue, ...roundValues].filter(
    (sliderValue): sliderValue is number =>
      typeof sliderValue === "number" && min <= sliderValue && sliderValue <= max,
  );
  // A log scale cannot reach zero, so add it explicitly: it is the value that disables regularization.
  if (log && lowerBound === 0 && defaultValue === 0) sliderValues.push(0);
  return [...new Set(sliderValues)]
    .filter((sliderValue) => type !== "integer" || Number.isInteger(sliderValue))
    .sort((a, b) => a - b);
}

/** Returns the index of the slider value closest to `value`. */
export function findNearestIndex(sliderValues: number[], value: number) {
  const distances = sliderValues.map((sliderValue) => Math.abs(sliderValue - value));
  return distances.indexOf(Math.min(...distances));
}

function computeLogSteps(min: number, max: number) {
  const sliderValues = [];
  for (let exponent = Math.floor(Math.log10(min)); 10 ** exponent <= max; exponent++) {
    sliderValues.push(...MANTISSAS.map((mantissa) => mantissa * 10 ** exponent));
  }
  return sliderValues;
}

function computeLinearSteps(min: number, max: number) {
  const step = 10 ** Math.ceil(Math.log10((max - min) / MAX_STEP_COUNT));
  return Array.from({ length: MAX_STEP_COUNT + 1 }, (_, index) => (Math.floor(min / step) + index) * step);
}
