import { openSocket } from "./client.ts";
import { decodeFrame } from "./frame-decoder.ts";
import type { Frame, RunMessage } from "./types.ts";

export const RUN_NOT_FOUND_CLOSE_CODE = 4404;

export type ChannelHandlers = {
  onMessage: (data: string | ArrayBuffer) => void;
  onClose: (code?: number) => void;
};
/** Carries the run socket's protocol, to the server or to the browser engine's worker. */
export type RunChannel = { send: (text: string) => void; close: () => void };

/** @param visualizations the visualization types to include in the first frame */
export function openServerChannel(
  id: string,
  visualizations: string[],
  handlers: ChannelHandlers,
): RunChannel {
  const socket = openSocket(`/runs/${id}/stream?pictures=${visualizations}`);
  socket.onmessage = ({ data }) => handlers.onMessage(data);
  socket.onclose = ({ code }) => handlers.onClose(code);
  return {
    send: (text) => socket.readyState === WebSocket.OPEN && socket.send(text),
    close: () => socket.close(),
  };
}

/**
 * Streams a run's frames until the channel closes or `signal` aborts.
 * @returns "gone" if the server has no such run, "aborted" after `signal`, and otherwise "dropped"
 */
export function subscribeToRun(
  openChannel: (handlers: ChannelHandlers) => RunChannel,
  {
    signal,
    onFrame,
    onError,
  }: {
    signal: AbortSignal;
    /** Resolves once the frame is rendered. */
    onFrame: (frame: Frame, send: (message: RunMessage) => void) => Promise<void>;
    onError: (message: string) => void;
  },
) {
  const { promise, resolve } = Promise.withResolvers<"dropped" | "gone" | "aborted">();
  const send = (message: RunMessage) => channel.send(JSON.stringify(message));
  const channel = openChannel({
    async onMessage(data) {
      if (signal.aborted) return;
      if (typeof data === "string") return onError(JSON.parse(data).message);
      // Acknowledging after the render gives backpressure: a slow client gets fewer frames, a hidden tab none.
      await onFrame(decodeFrame(data), send);
      send({ type: "ack" });
    },
    onClose: (code) => resolve(code === RUN_NOT_FOUND_CLOSE_CODE ? "gone" : "dropped"),
  });
  signal.addEventListener("abort", () => {
    resolve("aborted");
    channel.close();
  });
  return promise;
}
