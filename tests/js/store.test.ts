import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { createStore } from "../../static/js/state/store.ts";

type State = { epoch: number; label: string | null };

const reportError = mock.fn();
Object.assign(globalThis, { requestAnimationFrame: setImmediate, reportError });

function createWatchedStore(keys: (keyof State)[]) {
  const store = createStore<State>();
  const renders: unknown[][] = [];
  const unsubscribe = store.watch(keys, (...values) => renders.push(values));
  return { store, renders, unsubscribe };
}

test("several updates within one animation frame render once, with the last value", async () => {
  const { store, renders } = createWatchedStore(["epoch"]);
  for (const epoch of [1, 2, 3]) store.set({ epoch });
  assert.deepEqual(renders, []);
  await store.waitForRender();
  assert.deepEqual(renders, [[3]]);
});

test("a watcher waits until none of its keys is undefined, and accepts null", async () => {
  const { store, renders } = createWatchedStore(["epoch", "label"]);
  store.set({ epoch: 1 });
  await store.waitForRender();
  store.set({ label: null });
  await store.waitForRender();
  assert.deepEqual(renders, [[1, null]]);
});

test("an unchanged value, another key, or an update after unsubscribing does not render", async () => {
  const { store, renders, unsubscribe } = createWatchedStore(["epoch"]);
  store.set({ epoch: 1 });
  await store.waitForRender();
  store.set({ epoch: 1, label: "a" });
  await store.waitForRender();
  unsubscribe();
  store.set({ epoch: 2 });
  await store.waitForRender();
  assert.deepEqual(renders, [[1]]);
});

test("a watcher that throws is reported and does not stop later watchers", async () => {
  const store = createStore<State>();
  const render = mock.fn();
  store.watch(["epoch"], () => assert.fail());
  store.watch(["epoch"], render);
  store.set({ epoch: 1 });
  await store.waitForRender();
  assert.deepEqual([reportError.mock.callCount(), render.mock.callCount()], [1, 1]);
});

test("tsc rejects an unknown key and a value of the wrong type", () => {
  const store = createStore<State>();
  // @ts-expect-error
  store.get("epochs");
  // @ts-expect-error
  store.set({ epoch: "1" });
});
