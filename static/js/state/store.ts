import type { SharedState } from "./shared-state.ts";

/** The keys of `State` whose values have type `Value`. */
export type KeyOfType<State, Value> = {
  [Key in keyof State]: State[Key] extends Value ? Key : never;
}[keyof State] &
  string;
type ValuesOf<State, Keys extends (keyof State)[]> = { [Index in keyof Keys]: State[Keys[Index]] };

/** `State` maps each key to the type of its value. A lab or a feature extends `SharedState` in its state.ts. */
export type Store<State = SharedState> = {
  /**
   * Returns `undefined` until `key` is first set. As with array indexing, the return type does not include
   * `undefined`.
   */
  get<Key extends keyof State>(key: Key): State[Key];
  set(values: Partial<State>): void;
  /**
   * Calls `render` at most once per animation frame, when a key has changed and none is undefined. Returns an
   * unsubscribe function.
   */
  watch<Keys extends (keyof State)[]>(
    keys: [...Keys],
    render: (...values: ValuesOf<State, Keys>) => void,
  ): () => void;
  /** Resolves once the views have rendered the current values. It stays pending while the tab is hidden. */
  waitForRender(): Promise<void>;
};

/** Creates the observable state of one run. Values must be replaced, never mutated. */
export function createStore<State = SharedState>(): Store<State> {
  const values: Map<PropertyKey, unknown> = new Map();
  const watchers: Set<{ keys: PropertyKey[]; render: (...values: unknown[]) => void; stale: boolean }> =
    new Set();
  let nextRender: Promise<void> | null = null;

  function renderStaleWatchers() {
    for (const watcher of watchers) {
      if (!watcher.stale) continue;
      watcher.stale = false;
      const watchedValues = watcher.keys.map((key) => values.get(key));
      if (watchedValues.includes(undefined)) continue;
      try {
        watcher.render(...watchedValues);
      } catch (error) {
        reportError(error); // An error in one view must not stop the others.
      }
    }
  }

  function waitForRender() {
    nextRender ??= new Promise((resolve) =>
      requestAnimationFrame(() => {
        nextRender = null;
        renderStaleWatchers();
        resolve();
      }),
    );
    return nextRender;
  }

  return {
    waitForRender,
    get: (key) => values.get(key) as State[typeof key],
    set(changes) {
      for (const [key, value] of Object.entries(changes)) {
        if (values.get(key) === value) continue;
        values.set(key, value);
        for (const watcher of watchers) watcher.stale ||= watcher.keys.includes(key);
        waitForRender();
      }
    },
    watch(keys, render) {
      const watcher = { keys, render: render as (...values: unknown[]) => void, stale: true };
      watchers.add(watcher);
      waitForRender();
      return () => watchers.delete(watcher);
    },
  };
}
