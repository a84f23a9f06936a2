/** One run in the browser engine, and its link to the server's paused copy of it. */

import { type Remote, releaseProxy, transfer } from "comlink";
import { openSocket } from "../api/client.ts";
import { type ChannelHandlers, RUN_NOT_FOUND_CLOSE_CODE, type RunChannel } from "../api/run-socket.ts";
import { createBackoff, createTaskQueue } from "../lib/async.ts";
import type { BrowserEngine } from "./browser-engine.ts";
import type { WorkerRun } from "./worker.ts";

const INITIAL_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 5000;

/** A message from the server, as specified in docs/engines.md. */
type LinkMessage =
  | { type: "pause"; on: boolean }
  | { type: "recall" }
  | { type: "checkpoint" }
  | { type: "preview"; pictures: string[]; first: boolean };

type ServerCopy = {
  getId: () => string;
  /** Creates the server's copy again, after the server has lost it. */
  recreate: () => Promise<void>;
  onRecall: () => void;
};

export class BrowserRun {
  readonly #engine: BrowserEngine;
  readonly #run: Remote<WorkerRun>;
  readonly #serverCopy: ServerCopy;
  #link = new AbortController();

  static async open(engine: BrowserEngine, checkpoint: ArrayBuffer, serverCopy: ServerCopy) {
    return new BrowserRun(engine, await engine.guardCall(engine.host.openRun(checkpoint)), serverCopy);
  }

  constructor(engine: BrowserEngine, run: Remote<WorkerRun>, serverCopy: ServerCopy) {
    this.#engine = engine;
    this.#run = run;
    this.#serverCopy = serverCopy;
    this.openLink();
  }

  /** The channel closes by itself if the worker crashes, or if it cannot execute a command. */
  openChannel(visualizations: string[], { onMessage, onClose }: ChannelHandlers): RunChannel {
    const { port1: port, port2: workerPort } = new MessageChannel();
    port.onmessage = ({ data }) => onMessage(data);
    const closeChannel = () => {
      port.close();
      onClose();
    };
    this.#engine
      .guardCall(this.#run.serve(visualizations, transfer(workerPort, [workerPort])))
      .then(closeChannel, closeChannel);
    return { send: (text) => port.postMessage(text), close: () => port.postMessage(undefined) };
  }

  /** With `isFinal`, waits for the channel to close, pauses the run, and includes more states to rewind to. */
  exportCheckpoint(isFinal: boolean) {
    return this.#engine.guardCall(this.#run.exportCheckpoint(isFinal));
  }

  close() {
    this.closeLink();
    this.#run.close().finally(() => this.#run[releaseProxy]());
  }

  closeLink() {
    this.#link.abort();
  }

  /** Keeps the link open. Training does not depend on it, so it continues while the network is down. */
  async openLink() {
    this.#link = new AbortController();
    const [{ signal }, { getId, recreate, onRecall }] = [this.#link, this.#serverCopy];
    const backoff = createBackoff(INITIAL_BACKOFF_MS, MAX_BACKOFF_MS);
    while (!signal.aborted) {
      const socket = openSocket(`/runs/${getId()}/engine`);
      const enqueue = createTaskQueue(); // The server matches replies to requests by their order.
      signal.onabort = () => socket.close();
      socket.onmessage = ({ data }) => {
        backoff.resetDelay();
        const message: LinkMessage = JSON.parse(data);
        if (message.type === "recall") return onRecall();
        enqueue(() => this.#answerMessage(message, socket)).catch(() => socket.close());
      };
      const { code } = await new Promise<CloseEvent>((resolve) => (socket.onclose = resolve));
      await backoff.waitForRetry();
      if (code === RUN_NOT_FOUND_CLOSE_CODE && !signal.aborted) await recreate().catch(() => {});
    }
  }

  async #answerMessage(message: Exclude<LinkMessage, { type: "recall" }>, socket: WebSocket) {
    if (message.type === "pause") return this.#run.setPaused(message.on);
    const reply = await (message.type === "preview"
      ? this.#run.encodePreview(message.pictures, message.first)
      : this.exportCheckpoint(false));
    if (socket.readyState === WebSocket.OPEN) socket.send(reply);
  }
}
