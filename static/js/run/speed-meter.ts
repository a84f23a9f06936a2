import type { Run } from "../api/types.ts";

/** A longer interval between two frames means that the tab was hidden, so it is not measured. */
const MAX_FRAME_INTERVAL_SECONDS = 3;

/**
 * Returns a function that takes each frame's status, and returns the epochs per second over the latest
 * complete window of playback, or `null` before the first one.
 */
export function createSpeedMeter(windowSeconds: number) {
  let previous: { time: number; at: number } | null = null;
  let [epochs, seconds] = [0, 0];
  let epochsPerSecond: number | null = null;
  return ({ state, at }: Pick<Run, "state" | "at">, time = performance.now() / 1000) => {
    if (state !== "playing") [epochs, seconds, epochsPerSecond] = [0, 0, null];
    else if (previous && at >= previous.at && time - previous.time < MAX_FRAME_INTERVAL_SECONDS) {
      epochs += at - previous.at;
      seconds += time - previous.time;
      if (seconds >= windowSeconds) [epochs, seconds, epochsPerSecond] = [0, 0, epochs / seconds];
    }
    previous = state === "playing" ? { time, at } : null;
    return epochsPerSecond;
  };
}
