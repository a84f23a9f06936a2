import { openSocket, requestJson } from "../../api/client.ts";
import { decodeFrame } from "../../api/frame-decoder.ts";
import type { Frame } from "../../api/types.ts";
import { createBackoff } from "../../lib/async.ts";
import type { ClassroomStore } from "../state.ts";

const ROOM_NOT_FOUND_CODE = 4404;
const INITIAL_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 4000;

export type Directives = {
  paused: boolean;
  sent: { id: string; address: string; title: string } | null;
  follow: { run: string; lab: string } | null;
  leading: boolean;
};
type ServerMessage =
  ({ type: "orders" } & Directives) | { type: "error"; message: string } | { type: "changed"; what: string };
export type RoomSocket = ReturnType<typeof openRoomSocket>;

/**
 * Opens a room's WebSocket, which reconnects automatically (see docs/room-socket.md). The directives in the
 * store are `null` while disconnected.
 */
export function openRoomSocket(
  roomId: string,
  store: ClassroomStore,
  {
    userId,
    onOpen,
    onFrame,
    onRemoved,
  }: {
    /** The page's student. If another user has signed in since, the socket does not reconnect. */
    userId?: string;
    onOpen: () => void;
    onFrame?: (frame: Frame) => void;
    onRemoved?: () => void;
  },
) {
  let socket = connect();
  const backoff = createBackoff(INITIAL_RETRY_DELAY_MS, MAX_RETRY_DELAY_MS);
  let isClosed = false;

  function connect() {
    const newSocket = openSocket(`/rooms/${roomId}/live`);
    newSocket.onopen = onOpen;
    newSocket.onmessage = ({ data }) =>
      typeof data === "string" ? handleMessage(JSON.parse(data)) : onFrame?.(decodeFrame(data));
    newSocket.onclose = ({ code }) => {
      store.set({ directives: null });
      if (code === ROOM_NOT_FOUND_CODE) onRemoved?.();
      else reconnect();
    };
    return newSocket;
  }

  function handleMessage(message: ServerMessage) {
    backoff.resetDelay();
    if (message.type === "orders") store.set({ directives: message });
    if (message.type === "error") store.set({ errorMessage: message.message });
    if (message.type === "changed") dispatchEvent(new CustomEvent("roomchange", { detail: message.what }));
  }

  /** A rejected handshake gives no reason, so check room membership over HTTP before reconnecting. */
  async function reconnect() {
    const currentUser = await requestJson("GET", "/me").catch(() => null);
    if (isClosed) return;
    if (currentUser && userId && currentUser.id !== userId) return onRemoved?.();
    if (currentUser && currentUser.role !== "teacher" && currentUser.room?.id !== roomId)
      return onRemoved?.();
    await backoff.waitForRetry();
    if (!currentUser) reconnect();
    else if (!isClosed) socket = connect();
  }

  return {
    send(message: object) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    },
    close() {
      isClosed = true;
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
