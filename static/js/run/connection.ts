import { ClientError } from "../api/client.ts";
import { subscribeToRun } from "../api/run-socket.ts";
import type { Frame, RunMessage, Spec, Timeline, VisualizationRequest } from "../api/types.ts";
import { createBackoff } from "../lib/async.ts";
import { t } from "../lib/i18n.ts";
import type { Store } from "../state/store.ts";
import { CommandQueue } from "./command-queue.ts";
import { startEngineSelection } from "./engine-selector.ts";
import { addPageHideListener } from "./restore.ts";
import { RunHost } from "./run-host.ts";

const INITIAL_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 3000;
/**
 * The first frame omits these, because the loss landscape takes longer to compute than all other
 * visualizations.
 */
const DEFERRED_VISUALIZATIONS = ["landscape", "position"];

/**
 * Keeps a store in sync with a run in either engine, across moves, disconnections and server restarts.
 * The store's `connection` is "live", "lost", or "starting" until the server has replayed the timeline.
 * Its `isSynced` is whether the latest frame reflects every command sent.
 */
export class Connection {
  readonly store: Store;
  readonly visualizations: Map<string, VisualizationRequest>;
  readonly onLive: (playing: boolean) => void;
  commandQueue = new CommandQueue();
  /** Whether to resume playing after a reconnection. */
  playing = false;
  /** Whether the page shows another client's run, selected by `?watch=ID&kind=KIND`. */
  isReadOnly = false;
  #isClosed = false;
  readonly #host: RunHost;
  #subscription = new AbortController();
  /** Whether `onLive` has been called for the current subscription. */
  #isLive = false;
  #stopEngineSelection = () => {};

  /** @param onLive called once per subscription, to resend the play state and the visualizations */
  constructor(
    store: Store,
    visualizations: Map<string, VisualizationRequest>,
    onLive: (playing: boolean) => void,
  ) {
    this.store = store;
    this.visualizations = visualizations;
    this.onLive = onLive;
    this.#host = new RunHost(store, this.#requestMove);
  }

  /** Creates the run and subscribes to it. Throws if creation fails. */
  async open(initialState: Spec | Timeline) {
    const query = new URLSearchParams(location.search);
    this.isReadOnly = query.has("watch") && query.get("kind") === Reflect.get(initialState, "kind");
    if (this.isReadOnly) {
      this.#host.setId(String(query.get("watch")));
      this.store.set({ connection: "starting", engineRestriction: "watched" });
    } else {
      await this.#host.open(initialState);
      addEventListener("pagehide", this.#handlePageHide);
      addPageHideListener(() => this.#isClosed || this.#host.saveForReload());
      this.#stopEngineSelection = startEngineSelection(this.store, this.#host, this.#requestMove);
    }
    this.#runReconnectLoop();
  }

  /** Deletes the run and stops updating the store. */
  close() {
    this.#isClosed = true;
    removeEventListener("pagehide", this.#handlePageHide);
    this.#stopEngineSelection();
    this.#subscription.abort();
    if (!this.isReadOnly) this.#host.release();
  }

  readonly #handlePageHide = () => this.#host.deleteServerRun();

  /** Ends the subscription, after which the reconnect loop moves the run to the other engine. */
  readonly #requestMove = () => this.#subscription.abort();

  async #runReconnectLoop() {
    const [host, backoff] = [this.#host, createBackoff(INITIAL_BACKOFF_MS, MAX_BACKOFF_MS)];
    while (!this.#isClosed) {
      const closeReason = host.isLost ? "gone" : await this.#subscribe();
      if (this.#isClosed || (this.isReadOnly && closeReason === "gone")) return;
      if (this.store.get("connection") === "live") backoff.resetDelay();
      if (this.commandQueue.close()) {
        const text = t("The connection closed each time this change was sent. Try a smaller change.");
        this.store.set({ error: { title: t("That change was not made."), text } });
      }
      if (closeReason === "aborted" || host.engine === "browser") {
        await host.move(closeReason !== "aborted");
        if (!host.isLost || (await this.#restore())) continue;
      }
      this.store.set({ connection: "lost" });
      await this.store.waitForRender(); // A hidden tab blocks here, so it does not recreate an evicted run.
      if (closeReason === "gone" && (await this.#restore())) continue;
      await backoff.waitForRetry();
    }
  }

  #subscribe() {
    const types = [...this.visualizations.values()].filter(isInFirstFrame).map(({ type }) => type);
    this.#subscription = new AbortController();
    this.#isLive = false;
    return subscribeToRun((handlers) => this.#host.openChannel(types, handlers), {
      signal: this.#subscription.signal,
      onError: (text) => {
        const title = this.commandQueue.isSynced
          ? t("Training has stopped.")
          : t("That change was not made.");
        this.store.set({ error: { title, text } });
      },
      onFrame: async (frame, send) => (this.#isClosed ? undefined : this.#receive(frame, send)),
    });
  }

  async #restore() {
    try {
      if (!this.#isClosed) await this.#host.create();
      return true;
    } catch (error) {
      if (error instanceof ClientError) this.store.set({ error: { text: error.message } });
      return false;
    }
  }

  #receive(
    { run, setup = this.store.get("setup"), history, visualizations, gone }: Frame,
    send: (message: RunMessage) => void,
  ) {
    const { store, commandQueue } = this;
    // A frame in flight can still contain a visualization that has been unsubscribed.
    const subscribed = Object.entries(visualizations).filter(([type]) => this.visualizations.has(type));
    const hasChanged = setup !== store.get("setup") || run.state !== "playing";
    for (const type of gone) store.set({ [type]: undefined });
    store.set({ run, setup, engine: this.#host.engine, ...Object.fromEntries(subscribed) });
    if (history) {
      const retainedRows = store.get("history")?.rows.slice(0, history.from) ?? [];
      store.set({ history: { columns: setup.columns, rows: retainedRows.concat(history.rows) } });
    }

    commandQueue.acknowledge(run, send);
    store.set({ isSynced: commandQueue.isSynced });
    // Keep the optimistic spec until all commands are acknowledged, so that a slider never jumps back.
    if (commandQueue.isSynced || !store.get("spec")) store.set({ spec: setup.spec });

    if (run.progress == null) {
      if (!this.#isLive) this.onLive(this.playing);
      this.#isLive = true;
      this.#host.isMoving = false;
      store.set({ connection: "live" });
      if (commandQueue.isSynced) this.playing = run.state === "playing";
      this.#host.restorePoint = { ...setup.timeline, step: run.step, diverged: run.state === "diverged" };
      this.#host.updateBackup(setup.browser_trained, hasChanged);
    }
    return store.waitForRender();
  }
}

/** Whether the visualization is requested in the socket's URL, which cannot express options. */
export function isInFirstFrame(request: VisualizationRequest) {
  return Object.keys(request).length === 1 && !DEFERRED_VISUALIZATIONS.includes(request.type);
}
