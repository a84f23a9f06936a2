import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run, RunMessage } from "../../static/js/api/types.ts";
import { CommandQueue } from "../../static/js/run/command-queue.ts";

function createConnectedQueue() {
  const queue = new CommandQueue();
  const sentMessages: RunMessage[] = [];
  const receiveFrame = (handled: number, progress?: number) =>
    queue.acknowledge({ handled, progress } as Run, (message) => sentMessages.push(message));
  receiveFrame(0);
  return { queue, sentMessages, receiveFrame };
}

test("edits made while one is in flight are merged and sent after its acknowledgement", () => {
  const { queue, sentMessages, receiveFrame } = createConnectedQueue();
  queue.send({ type: "edit", spec: { seed: 1 } }, "edit");
  queue.send({ type: "edit", spec: { seed: 2 }, restart: true }, "edit");
  queue.send({ type: "edit", spec: { seed: 3 } }, "edit");
  assert.equal(sentMessages.length, 1);

  receiveFrame(1);
  assert.deepEqual(sentMessages.slice(1), [{ type: "edit", spec: { seed: 3 }, restart: true }]);
  assert.equal(queue.isSynced, false);
  receiveFrame(2);
  assert.equal(queue.isSynced, true);
});

test("edits wait during a replay, and a command without a coalesceKey flushes them in order", () => {
  const { queue, sentMessages, receiveFrame } = createConnectedQueue();
  receiveFrame(0, 0.5);
  queue.send({ type: "edit", spec: {} }, "edit");
  assert.deepEqual(sentMessages, []);
  queue.send({ type: "pause" });
  assert.deepEqual(sentMessages, [{ type: "edit", spec: {} }, { type: "pause" }]);
});

test("after a disconnection, an unacknowledged edit is resent and a step is not", () => {
  const { queue, sentMessages, receiveFrame } = createConnectedQueue();
  queue.send({ type: "edit", spec: {} }, "edit");
  queue.send({ type: "step" });
  queue.close();
  receiveFrame(0);
  assert.deepEqual(sentMessages.slice(2), [{ type: "edit", spec: {} }]);
});

test("an edit is discarded after three disconnections", () => {
  const { queue, receiveFrame } = createConnectedQueue();
  queue.send({ type: "edit", spec: {} }, "edit");
  const wasDiscarded = [1, 2, 3].map(() => {
    const result = queue.close();
    receiveFrame(0);
    return result;
  });
  assert.deepEqual(wasDiscarded, [false, false, true]);
  assert.equal(queue.isSynced, true);
});
