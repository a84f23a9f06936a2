/** Measures a run's speed, and requests a move when another engine should train it. */

import type { Engine, EngineChoice } from "../api/types.ts";
import type { Store } from "../state/store.ts";
import { chooseEngine, isFallingBehind } from "./engine-rules.ts";
import { engineStore, requestBrowserEngine } from "./engine-state.ts";
import type { RunHost } from "./run-host.ts";
import { createSpeedMeter } from "./speed-meter.ts";

const MEASUREMENT_SECONDS = 2;
/** The server's load changes, so a run that falls behind in the browser tries the server again after this. */
const SERVER_MEASUREMENT_LIFETIME_MS = 120_000;

/**
 * @param requestMove moves the run to the other engine
 * @returns a function that stops the selection
 */
export function startEngineSelection(store: Store, host: RunHost, requestMove: () => void) {
  const efficiencies: Record<Engine, number> = { server: 1, browser: 1 };
  let roomPolicy: EngineChoice = "auto";
  let measureSpeed = createSpeedMeter(MEASUREMENT_SECONDS);
  let measurementKey = "";
  let lastServerTime = 0;

  function selectEngine() {
    const [run, setup, current] = [store.get("run"), store.get("setup"), host.engine];
    if (!run || !setup || host.isMoving || store.get("connection") !== "live") return;
    const [requestedSpeed, estimatedSpeeds] = [store.get("speed") ?? Infinity, setup.engine_speeds];

    const key = `${current} ${requestedSpeed} ${estimatedSpeeds.server}`;
    if (key !== measurementKey) [measurementKey, measureSpeed] = [key, createSpeedMeter(MEASUREMENT_SECONDS)];
    const measuredSpeed = measureSpeed(run);
    if (measuredSpeed !== null && isFallingBehind(requestedSpeed, measuredSpeed))
      efficiencies[current] = measuredSpeed / (estimatedSpeeds[current] ?? Infinity);
    // Only the server's frames have the policy. It recalls the run when the policy changes.
    if (current === "server") [roomPolicy, lastServerTime] = [run.engine_policy ?? "auto", performance.now()];
    if (performance.now() > lastServerTime + SERVER_MEASUREMENT_LIFETIME_MS) efficiencies.server = 1;

    const { engine, restriction } = chooseEngine({
      current,
      choice: engineStore.get("choice"),
      roomPolicy,
      isGraded: engineStore.get("isGraded"),
      hasEngineFailed: engineStore.get("runtimeStatus") === "failed",
      isWatched: Boolean(run.watched),
      isPlaying: run.state === "playing",
      isServerBusy: Boolean(run.server_busy),
      requestedSpeed,
      measuredSpeed,
      estimatedSpeeds: host.wasRefused ? { ...estimatedSpeeds, browser: null } : estimatedSpeeds,
      efficiencies,
    });
    store.set({ engineRestriction: restriction });
    const needsRetraining = engineStore.get("isGraded") && setup.browser_trained;
    if (engine === current && !needsRetraining) return;
    // A command in flight or a replay would be cut short by the move.
    const isSettled = store.get("isSynced") && run.progress == null;
    if (!((engine === "server" || requestBrowserEngine()) && isSettled && host.canMove)) return;
    if (current === "server" || restriction) requestMove();
    else
      host
        .probeServer()
        .then((isReachable) => isReachable && host.engine === current && !host.isMoving && requestMove());
  }

  // A paused run gets no frames, so a move that had to wait is also retried on a timer.
  const retryTimer = setInterval(() => store.get("run")?.state !== "playing" && selectEngine(), 1000);
  const unsubscribers = [
    store.watch(["run", "connection"], selectEngine),
    engineStore.watch(["choice", "isGraded", "runtimeStatus"], selectEngine),
  ];
  return () => {
    clearInterval(retryTimer);
    for (const unsubscribe of unsubscribers) unsubscribe();
  };
}
