import type { RunMessage, Spec, VisualizationRequest } from "../api/types.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import { Connection, isInFirstFrame } from "./connection.ts";
import type { Visibility } from "./panel-visibility.ts";
import { EPOCH_LABELS } from "./time-labels.ts";

export type Actions = {
  /** Replaces top-level fields of the spec. `undefined` resets a field to its default. */
  edit(changes: Spec, options?: { restart?: boolean }): void;
  setWeight(name: string, index: number[], value: number): void;
  /**
   * Seeks to `epoch`. With `trainIfNeeded`, trains up to it if the run has not reached it yet. `pastTarget`
   * suspends a stop condition that is reached before `epoch`.
   */
  seek(epoch: number, options?: { trainIfNeeded?: boolean; pastTarget?: boolean }): void;
  watch(visualization: VisualizationRequest): void;
  unwatch(type: string): void;
  /**
   * Starts training. A finished run continues past its stop condition, or restarts if it has reached the
   * store's `epochBudget`.
   */
  play(): void;
  pause(): void;
  /** Pauses the run if it is playing or a play command is pending; otherwise plays it. */
  toggle(): void;
  step(by?: "epoch" | "batch"): void;
  reset(): void;
  /** `speed` is in epochs per second; `null` means unlimited. */
  setSpeed(speed: number | null): void;
};

export type View<State = SharedState> = (root: HTMLElement, store: Store<State>, actions: Actions) => void;

const DEFAULT_SPEED = 60;
// At unlimited speed the visualizations change so fast that the default frame rate looks choppy.
const MAX_SPEED_FPS = 40;
// The browser engine has one thread, so it misses some frames while it renders the loss landscape.
const BROWSER_ENGINE_FPS = 25;

/**
 * Whether the run has reached `epochBudget`. In a challenge or an assignment, a run that trains beyond it
 * fails.
 */
export function hasUsedEpochBudget(store: Store) {
  return store.get("run")?.epoch >= (store.get("epochBudget") ?? Infinity);
}

/**
 * Creates the client of one run. `open` creates the run on the server and starts updating the store, and
 * `load` replaces its whole spec. A page may have several runs, each with its own store.
 * @param initialVisualizations the visualizations to subscribe to at the start
 */
export function createRun(store: Store, initialVisualizations: (string | VisualizationRequest)[]) {
  const requests = initialVisualizations.map((visualization) =>
    typeof visualization === "string" ? { type: visualization } : visualization,
  );
  const visualizations: Map<string, VisualizationRequest> = new Map(
    requests.map((request) => [request.type, request]),
  );
  let visibilityByType: Map<string, Visibility> = new Map();
  const connection = new Connection(store, visualizations, (playing) => {
    if (playing) sendPlay("stay");
    const isComplete = (request: VisualizationRequest) =>
      isInFirstFrame(request) && getVisibility(request) === "visible";
    if (![...visualizations.values()].every(isComplete)) sendSubscriptions();
  });
  const { commandQueue } = connection;
  store.set({ speed: DEFAULT_SPEED, timeLabels: EPOCH_LABELS, error: null });

  function send(message: RunMessage, coalesceKey?: string) {
    if (connection.isReadOnly && message.type !== "watch") return;
    store.set({ isSynced: false });
    commandQueue.send(message, coalesceKey);
  }

  function getVisibility({ type }: VisualizationRequest) {
    return visibilityByType.get(type) ?? "visible";
  }

  function buildWatchMessage(): RunMessage {
    const pictures = [...visualizations.values()].filter((request) => getVisibility(request) !== "hidden");
    const offscreen = pictures.filter((request) => getVisibility(request) === "offscreen");
    return { type: "watch", pictures, offscreen: offscreen.map(({ type }) => type) };
  }

  function sendSubscriptions() {
    send(buildWatchMessage(), "watch");
  }

  /** Unsubscribes from hidden visualizations, and tells the server which ones are scrolled out of view. */
  function setVisibility(newVisibilityByType: Map<string, Visibility>) {
    const previousJson = JSON.stringify(buildWatchMessage());
    visibilityByType = newVisibilityByType;
    // A socket that is not live yet sends its subscriptions when it becomes live.
    if (store.get("connection") === "live" && JSON.stringify(buildWatchMessage()) !== previousJson)
      sendSubscriptions();
  }

  function sendPlay(ifFinished: "stay" | "continue" | "restart") {
    const speed = store.get("speed");
    const defaultFps = store.get("engine") === "browser" ? BROWSER_ENGINE_FPS : undefined;
    const fps = speed === null ? MAX_SPEED_FPS : (store.get("fps") ?? defaultFps);
    connection.playing = true;
    send({ type: "play", speed, fps, if_finished: ifFinished });
  }

  /** Sends a message that leaves the run paused. */
  function sendAndPause(message: RunMessage, coalesceKey?: string) {
    connection.playing = false;
    send(message, coalesceKey);
  }

  /** Sends a whole spec. Views receive it only after the server has validated it. */
  function load(spec: Spec, restart: boolean) {
    store.set({ error: null, isChangeFromSeek: false });
    // Omit `restart` when false, so that merging with a queued edit cannot cancel that edit's restart.
    send({ type: "edit", spec, ...(restart && { restart }) }, "edit");
  }

  const actions: Actions = {
    edit(changes, { restart = false } = {}) {
      const fields = Object.entries({ ...store.get("spec"), ...changes });
      const spec = Object.fromEntries(fields.filter(([, value]) => value !== undefined));
      store.set({ spec });
      load(spec, restart);
    },
    setWeight: (name, index, value) => send({ type: "weight", name, index, value }, `${name} ${index}`),
    watch(visualization) {
      visualizations.set(visualization.type, visualization);
      sendSubscriptions();
    },
    unwatch(type) {
      if (visualizations.delete(type)) sendSubscriptions();
      store.set({ [type]: undefined });
    },
    play: () => sendPlay(hasUsedEpochBudget(store) ? "restart" : "continue"),
    setSpeed(speed) {
      store.set({ speed });
      if (connection.playing) sendPlay("stay");
    },
    pause: () => sendAndPause({ type: "pause" }),
    toggle: () => (connection.playing ? actions.pause() : actions.play()),
    step: (by = "epoch") => sendAndPause({ type: "step", ...(by === "batch" && { by }) }),
    reset: () => sendAndPause({ type: "reset" }),
    seek(epoch, { trainIfNeeded = false, pastTarget = false } = {}) {
      // Seeking may change the spec, but that must not add a browser history entry.
      store.set({ isChangeFromSeek: true });
      sendAndPause({ type: "seek", epoch, onward: trainIfNeeded, past_target: pastTarget }, "seek");
    },
  };

  return {
    actions,
    load,
    setVisibility,
    open: connection.open.bind(connection),
    close: () => connection.close(),
  };
}
