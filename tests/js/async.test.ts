import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as flushPromises } from "node:timers/promises";
import {
  coalesceRequests,
  createBackoff,
  createRequestTracker,
  createTaskQueue,
} from "../../static/js/lib/async.ts";

test("a queued task starts after the previous one settles, even if that one rejects", async () => {
  const enqueueTask = createTaskQueue();
  const firstTask = Promise.withResolvers<void>();
  let hasSecondStarted = false;

  const firstResult = enqueueTask(() => firstTask.promise);
  const secondResult = enqueueTask(async () => {
    hasSecondStarted = true;
    return "second";
  });
  await flushPromises();
  assert.equal(hasSecondStarted, false);

  firstTask.reject(new Error("first"));
  await assert.rejects(firstResult, /first/);
  assert.equal(await secondResult, "second");
});

test("only the latest tracked request is current, until it is invalidated", () => {
  const tracker = createRequestTracker();
  const [isFirstLatest, isSecondLatest] = [tracker.startRequest(), tracker.startRequest()];
  assert.deepEqual([isFirstLatest(), isSecondLatest()], [false, true]);
  tracker.invalidateRequests();
  assert.equal(isSecondLatest(), false);
});

test("of the requests submitted while one is in flight, only the latest is sent", async () => {
  const results: unknown[] = [];
  const submitRequest = coalesceRequests(
    (request: number) => (request === 1 ? Promise.reject(new Error()) : Promise.resolve(request)),
    ({ status }, request, isLatest) => results.push([request, status, isLatest]),
  );

  await Promise.all([1, 2, 3].map(submitRequest));
  await submitRequest(4);

  assert.deepEqual(results, [
    [1, "rejected", false],
    [3, "fulfilled", true],
    [4, "fulfilled", true],
  ]);
});

test("the retry delay doubles up to its maximum, has jitter, and can be reset", async ({ mock }) => {
  const delays: number[] = [];
  mock.method(Math, "random", () => 0);
  mock.method(globalThis, "setTimeout", (callback: () => void, delay: number) => {
    delays.push(delay);
    callback();
  });
  const backoff = createBackoff(100, 300);

  for (let attempt = 0; attempt < 4; attempt++) await backoff.waitForRetry();
  backoff.resetDelay();
  await backoff.waitForRetry();

  assert.deepEqual(delays, [50, 100, 150, 150, 50]);
});
