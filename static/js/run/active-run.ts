import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import type { Actions } from "./actions.ts";

export type RunHandle = { store: Store; actions: Actions };

/**
 * Returns a store and actions that delegate to the displayed run, so that one playback bar can control any
 * run.
 */
export function createActiveRun(initialRun: RunHandle): RunHandle & { show(run: RunHandle): void } {
  let current = initialRun;
  const watchers: Set<{
    keys: (keyof SharedState)[];
    render: (...values: any[]) => void;
    unsubscribe: () => void;
  }> = new Set();
  const delegates = Object.keys(initialRun.actions).map((name) => [
    name,
    (...values: unknown[]) => Reflect.get(current.actions, name)(...values),
  ]);

  return {
    actions: Object.fromEntries(delegates),
    store: {
      get: (key) => current.store.get(key),
      set: (values) => current.store.set(values),
      waitForRender: () => current.store.waitForRender(),
      watch(keys, render) {
        const watcher = { keys, render, unsubscribe: current.store.watch(keys, render) };
        watchers.add(watcher);
        return () => watchers.delete(watcher) && watcher.unsubscribe();
      },
    },
    show(run) {
      current = run;
      for (const watcher of watchers) {
        watcher.unsubscribe();
        watcher.unsubscribe = current.store.watch(watcher.keys, watcher.render);
      }
    },
  };
}
