/** Ordering of overlapping asynchronous operations, and retry delays. */

/**
 * Runs tasks one at a time, in order. A task that rejects does not block later ones.
 * @returns a function that enqueues a task and settles as that task does
 */
export function createTaskQueue() {
  let tail: Promise<unknown> = Promise.resolve();
  return <Result>(task: () => Promise<Result>): Promise<Result> => {
    const result = tail.then(task);
    tail = result.catch(() => {});
    return result;
  };
}

/** Tracks concurrent requests, so that only the latest one applies its result. */
export function createRequestTracker() {
  let latestId = 0;
  return {
    /** Supersedes all earlier requests. Returns a function that tells whether this one is still the latest. */
    startRequest() {
      const id = ++latestId;
      return () => id === latestId;
    },
    invalidateRequests() {
      latestId++;
    },
  };
}

/**
 * Keeps at most one request in flight. Of those submitted meanwhile, only the latest is sent afterwards.
 * @param onSettled its `isLatest` is false if a newer request is about to be sent
 */
export function coalesceRequests<Request, Response>(
  send: (request: Request) => Promise<Response>,
  onSettled: (result: PromiseSettledResult<Response>, request: Request, isLatest: boolean) => unknown,
) {
  let latestRequest: Request;
  let isInFlight = false;
  return async function submitRequest(request: Request): Promise<void> {
    latestRequest = request;
    if (isInFlight) return;
    isInFlight = true;
    const [result] = await Promise.allSettled([send(request)]);
    isInFlight = false;
    const isLatest = request === latestRequest;
    await Promise.all([onSettled(result, request, isLatest), isLatest || submitRequest(latestRequest)]);
  };
}

/**
 * Creates an exponential backoff. The jitter of ±50% keeps all clients from reconnecting at the same instant.
 */
export function createBackoff(initialDelayMs: number, maxDelayMs: number) {
  let delayMs = initialDelayMs;
  return {
    waitForRetry() {
      const jitteredDelayMs = delayMs * (0.5 + Math.random());
      delayMs = Math.min(2 * delayMs, maxDelayMs);
      return new Promise<void>((resolve) => setTimeout(resolve, jitteredDelayMs));
    },
    resetDelay() {
      delayMs = initialDelayMs;
    },
  };
}
