import type { Tensor } from "../../api/types.ts";
import { createHeightMap } from "../../plot/contours.ts";

/**
 * Maps losses to heights from 0 to 1. The large losses at the corners of the Beale function need a log scale,
 * but a log scale would make a plateau featureless. The log scale's linear threshold is therefore derived
 * from the median loss.
 * @param losses shape (side, side)
 */
export function toHeightMap(losses: Tensor) {
  const sorted = losses.data.toSorted();
  const [median, maximum] = [sorted.length >> 1, sorted.length - 1].map((index) => sorted[index] - sorted[0]);
  // As the linear threshold, this would map the median to a height of ½.
  const medianOffset = median ** 2 / Math.max(maximum - 2 * median, maximum / 100);
  // A smaller threshold gives more color range to the valleys, where the optimizers differ.
  return createHeightMap(losses, medianOffset / 4);
}
