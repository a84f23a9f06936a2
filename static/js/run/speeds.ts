/** The playback speeds in epochs per second, in ascending order. `null` means unlimited. */
export const SPEEDS = [0.1, 1, 5, 20, 60, 200, null];
const NOMINAL_UNLIMITED_SPEED = 1000;

/** Returns the element of SPEEDS that is nearest to `targetSpeed` on a log scale. */
export function findNearestSpeed(targetSpeed: number) {
  const logDistances = SPEEDS.map((speed) =>
    Math.abs(Math.log((speed ?? NOMINAL_UNLIMITED_SPEED) / targetSpeed)),
  );
  return SPEEDS[logDistances.indexOf(Math.min(...logDistances))];
}
