/** Creates a run on the server, and moves it between the server engine and the browser engine. */

import { buildApiUrl, ClientError, requestJson, sendRequest } from "../api/client.ts";
import { type ChannelHandlers, openServerChannel } from "../api/run-socket.ts";
import type { Engine, Spec, Timeline } from "../api/types.ts";
import type { BrowserRun } from "../engine/browser-run.ts";
import { coalesceRequests } from "../lib/async.ts";
import type { Store } from "../state/store.ts";
import { engineStore, requestBrowserEngine } from "./engine-state.ts";
import { popStoredCheckpoint, storeCheckpoint } from "./saved-checkpoint.ts";

const TRANSFER_TIMEOUT_MS = 15_000;
/** After a recall or a failed move, the run stays in its engine for this long. */
const RETRY_DELAY_MS = 5000;
const PROBE_TIMEOUT_MS = 3000;
const BACKUP_INTERVAL_MS = 2000;

export class RunHost {
  /** The state from which to recreate the run if the server loses it. */
  restorePoint: Spec | Timeline = {};
  /** Whether the server's run is missing or out of date, so that `create` must be called. */
  isLost = false;
  isMoving = false;
  readonly #store: Store;
  readonly #onRecall: () => void;
  #id = "";
  #browserRun: BrowserRun | undefined;
  /** The latest state that the browser engine trained. A restored run continues from it. */
  #checkpoint: ArrayBuffer | undefined;
  /** A backup of a playing run. It is ahead of `restorePoint`, and so unusable, until the next frame. */
  #nextCheckpoint: ArrayBuffer | undefined;
  #refusedTimelineKey = "";
  #nextMoveTime = 0;
  #nextBackupTime = 0;
  #isReleased = false;

  /** @param onRecall called when the server needs the run back */
  constructor(store: Store, onRecall: () => void) {
    this.#store = store;
    this.#onRecall = onRecall;
    store.set({ engine: "server", engineRestriction: null });
  }

  get engine(): Engine {
    return this.#browserRun ? "browser" : "server";
  }

  get canMove() {
    return engineStore.get("isGraded") || performance.now() > this.#nextMoveTime;
  }

  /** Whether the current timeline could not be opened or trained in the browser engine. */
  get wasRefused() {
    return this.#refusedTimelineKey === this.#timelineKey;
  }

  /** Changes with each edit, and with a reset that drops edits. */
  get #timelineKey() {
    return `${this.#store.get("run")?.revision} ${this.#store.get("setup")?.marks.length}`;
  }

  /** Checks the network without interrupting the run, because a move that times out would stall it. */
  async probeServer() {
    this.#nextMoveTime = performance.now() + RETRY_DELAY_MS;
    const response = await fetch("/healthz", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).catch(
      () => null,
    );
    if (response?.ok) this.#nextMoveTime = 0;
    return Boolean(response?.ok);
  }

  setId(id: string) {
    this.#id = id;
    this.#store.set({ id });
  }

  /** Creates the run from `initialState`, continuing from the checkpoint that a reload saved, if any. */
  async open(initialState: Spec | Timeline) {
    this.restorePoint = initialState;
    if (initialState.step) this.#checkpoint = popStoredCheckpoint(initialState.spec.kind);
    await this.create();
  }

  /** Creates the run on the server, which replays `restorePoint` in the background. */
  async create() {
    const { id } = await requestJson("POST", "/runs?wait=false", this.restorePoint);
    // If the checkpoint is refused, as one from before a reset is, the replay continues from the start.
    if (this.#checkpoint && !engineStore.get("isGraded"))
      await putCheckpoint(id, this.#checkpoint, "fast_forward").catch(() => {});
    this.isLost = false;
    this.#store.set({ connection: "starting" });
    this.setId(id);
  }

  openChannel(visualizations: string[], handlers: ChannelHandlers) {
    return this.#browserRun
      ? this.#browserRun.openChannel(visualizations, handlers)
      : openServerChannel(this.#id, visualizations, handlers);
  }

  /**
   * Moves the run to the other engine. The channel must be closed.
   * @param isRequired whether the run must leave the browser engine, even if the server cannot be reached
   */
  async move(isRequired: boolean) {
    this.isMoving = true;
    if (engineStore.get("isGraded")) this.#abandonRun();
    else if (this.#browserRun) await this.#moveToServer(this.#browserRun, isRequired);
    else await this.#moveToBrowser();
    if (this.#isReleased) this.#closeBrowserRun();
  }

  /** Call this for each frame. `isUrgent` skips the interval between two backups. */
  updateBackup(isBrowserTrained: boolean, isUrgent: boolean) {
    if (!isBrowserTrained && !this.#browserRun) this.#checkpoint = undefined;
    if (!this.#browserRun) return;
    [this.#checkpoint, this.#nextCheckpoint] = [this.#nextCheckpoint ?? this.#checkpoint, undefined];
    if (!isUrgent && performance.now() < this.#nextBackupTime) return;
    this.#nextBackupTime = performance.now() + BACKUP_INTERVAL_MS;
    this.#requestBackup({ browserRun: this.#browserRun });
  }

  saveForReload() {
    if (this.#checkpoint) storeCheckpoint(this.#store.get("setup")?.spec.kind, this.#checkpoint);
  }

  /** Deletes the run from both engines. */
  release() {
    this.#isReleased = true;
    this.#closeBrowserRun();
    this.deleteServerRun();
  }

  deleteServerRun() {
    // Ignore failures: a server that is down has no run to release.
    fetch(buildApiUrl(`/runs/${this.#id}`), { method: "DELETE", keepalive: true }).catch(() => {});
  }

  readonly #requestBackup = coalesceRequests(
    ({ browserRun }: { browserRun: BrowserRun }) => browserRun.exportCheckpoint(false),
    (result, { browserRun }) => {
      if (result.status === "rejected" || browserRun !== this.#browserRun) return;
      if (this.#store.get("run").state === "playing") this.#nextCheckpoint = result.value;
      else [this.#checkpoint, this.#nextCheckpoint] = [result.value, undefined];
    },
  );

  async #moveToBrowser() {
    const engine = requestBrowserEngine();
    if (!engine) return;
    let isServerReachable = false;
    try {
      const [{ BrowserRun }, checkpoint] = await Promise.all([
        import("../engine/browser-run.ts"),
        fetchCheckpoint(this.#id),
      ]);
      isServerReachable = true;
      this.#browserRun = await BrowserRun.open(engine, checkpoint, {
        getId: () => this.#id,
        recreate: async () =>
          this.setId((await requestJson("POST", "/runs?wait=false", this.restorePoint.spec)).id),
        onRecall: () => {
          this.#nextMoveTime = performance.now() + RETRY_DELAY_MS;
          this.#onRecall();
        },
      });
    } catch (error) {
      if (isServerReachable || error instanceof ClientError) this.#refusedTimelineKey = this.#timelineKey;
      this.#nextMoveTime = performance.now() + RETRY_DELAY_MS;
    }
  }

  async #moveToServer(browserRun: BrowserRun, isRequired: boolean) {
    // The browser engine is still running but could not execute a command, and would fail on it again.
    if (isRequired && engineStore.get("runtimeStatus") === "ready") {
      this.#refusedTimelineKey = this.#timelineKey;
      this.#nextMoveTime = performance.now() + RETRY_DELAY_MS;
    }
    browserRun.closeLink();
    try {
      const checkpoint = await browserRun.exportCheckpoint(true);
      await putCheckpoint(this.#id, checkpoint, "replace");
      this.#checkpoint = checkpoint;
      this.#closeBrowserRun();
    } catch (error) {
      this.#nextMoveTime = performance.now() + RETRY_DELAY_MS;
      if (isRequired || error instanceof ClientError) this.#abandonRun();
      else browserRun.openLink();
    }
  }

  /** Discards both copies of the run, so that the server trains it again from `restorePoint`. */
  #abandonRun() {
    this.#closeBrowserRun();
    this.deleteServerRun();
    this.isLost = true;
  }

  #closeBrowserRun() {
    this.#browserRun?.close();
    [this.#browserRun, this.#nextCheckpoint] = [undefined, undefined];
  }
}

async function fetchCheckpoint(id: string) {
  const signal = AbortSignal.timeout(TRANSFER_TIMEOUT_MS);
  return (await sendRequest("GET", `/runs/${id}/checkpoint`, undefined, signal)).arrayBuffer();
}

function putCheckpoint(id: string, checkpoint: ArrayBuffer, mode: "replace" | "fast_forward") {
  const signal = AbortSignal.timeout(TRANSFER_TIMEOUT_MS);
  return sendRequest("PUT", `/runs/${id}/checkpoint?mode=${mode}`, new Blob([checkpoint]), signal);
}
