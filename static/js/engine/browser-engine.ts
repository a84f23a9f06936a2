/** The page's handle on the browser engine's worker. All runs of a page share one worker. */

import { wrap } from "comlink";
import { downloadRuntime } from "./download.ts";
import type { StartEngine } from "./worker.ts";

const START_TIMEOUT_MS = 120_000;
const HEALTH_CHECK_INTERVAL_MS = 1000;
/** Missed checks are counted, not timed, so that a computer that wakes from sleep sees no crash. */
const MAX_UNANSWERED_CHECKS = 6;

export type BrowserEngine = Awaited<ReturnType<typeof startBrowserEngine>>;

/** Downloads the runtime and starts the worker. Rejects if either fails, or if `signal` aborts first. */
export async function startBrowserEngine(onProgress: (fraction: number) => void, signal: AbortSignal) {
  const manifest = await downloadRuntime(onProgress, signal);
  const worker = new Worker(manifest.workerUrl, { type: "module" });
  const { promise: crash, reject } = Promise.withResolvers<never>();
  const pendingRejections: Set<(error: Error) => void> = new Set();
  let crashError: Error | undefined;
  let healthTimer: ReturnType<typeof setInterval> | undefined;

  function stopWorker() {
    worker.terminate();
    clearInterval(healthTimer);
    crashError = new Error("The browser engine has stopped.");
    for (const rejectCall of [reject, ...pendingRejections]) rejectCall(crashError);
  }

  /** Settles as `call` does, or rejects once the worker has stopped and so will never answer. */
  function guardCall<Result>(call: Promise<Result>) {
    return new Promise<Result>((resolve, rejectCall) => {
      if (crashError) return rejectCall(crashError);
      pendingRejections.add(rejectCall);
      call.then(resolve, rejectCall).finally(() => pendingRejections.delete(rejectCall));
    });
  }

  crash.catch(() => {});
  worker.onerror = stopWorker;
  const startSignal = AbortSignal.any([signal, AbortSignal.timeout(START_TIMEOUT_MS)]);
  startSignal.addEventListener("abort", stopWorker);
  const host = await guardCall(wrap<StartEngine>(worker)(manifest, document.documentElement.lang))
    .catch((error) => {
      stopWorker();
      throw error;
    })
    .finally(() => startSignal.removeEventListener("abort", stopWorker));

  let unansweredCount = 0;
  healthTimer = setInterval(() => {
    if (++unansweredCount > MAX_UNANSWERED_CHECKS) return stopWorker();
    host.checkHealth().then(() => (unansweredCount = 0), stopWorker);
  }, HEALTH_CHECK_INTERVAL_MS);

  return { host, guardCall, crash };
}
