/** Decides which engine should train a run. */

import type { Engine, EngineChoice, EngineSpeeds } from "../api/types.ts";
import type { EngineRestriction } from "../state/shared-state.ts";

/** A run that reaches this fraction of the requested speed stays where it is. */
const SUFFICIENT_SPEED_FRACTION = 0.85;
/** A move interrupts training briefly, so the other engine must be this many times as fast. */
const MIN_SPEEDUP = 1.25;

export type EngineConditions = {
  current: Engine;
  choice: EngineChoice;
  roomPolicy: EngineChoice;
  isGraded: boolean;
  hasEngineFailed: boolean;
  isWatched: boolean;
  isPlaying: boolean;
  /** Whether more runs are playing than the server has workers. */
  isServerBusy: boolean;
  /** Speeds are in epochs per second. */
  requestedSpeed: number;
  measuredSpeed: number | null;
  estimatedSpeeds: EngineSpeeds;
  /** Each engine's measured speed divided by its estimated speed, when it last fell behind. */
  efficiencies: Record<Engine, number>;
};

export function chooseEngine(conditions: EngineConditions): {
  engine: Engine;
  restriction: EngineRestriction | null;
} {
  const { current, choice, roomPolicy, isPlaying } = conditions;
  const restriction = findServerRestriction(conditions);
  if (restriction) return { engine: "server", restriction };
  // A paused run needs no engine, so the room's policy does not make it download one.
  if (roomPolicy === "browser") return { engine: isPlaying ? "browser" : current, restriction: "policy" };
  return { engine: choice === "auto" ? chooseFasterEngine(conditions) : choice, restriction: null };
}

export function isFallingBehind(requestedSpeed: number, measuredSpeed: number) {
  return measuredSpeed < SUFFICIENT_SPEED_FRACTION * requestedSpeed;
}

function findServerRestriction(conditions: EngineConditions): EngineRestriction | null {
  if (conditions.isGraded) return "graded";
  if (conditions.roomPolicy === "server") return "policy";
  if (conditions.estimatedSpeeds.browser === null) return "unsupported";
  if (conditions.hasEngineFailed) return "failed";
  return conditions.isWatched ? "watched" : null;
}

function chooseFasterEngine(conditions: EngineConditions): Engine {
  const { current, isServerBusy, requestedSpeed, measuredSpeed, estimatedSpeeds, efficiencies } = conditions;
  if (measuredSpeed === null || !isFallingBehind(requestedSpeed, measuredSpeed)) return current;
  if (current === "server" && !isServerBusy) return current;
  const other = current === "server" ? "browser" : "server";
  const expectedSpeed = (estimatedSpeeds[other] ?? 0) * efficiencies[other];
  return expectedSpeed > MIN_SPEEDUP * measuredSpeed ? other : current;
}
