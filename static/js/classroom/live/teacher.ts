import { requestJson } from "../../api/client.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createStore } from "../../state/store.ts";
import type { ClassroomState } from "../state.ts";
import { getActiveRunId, getPageLocation, startPresenceReporting } from "./presence.ts";
import { openRoomSocket } from "./room-socket.ts";
import { mountTeacherControls } from "./teacher-controls.ts";

const BROADCAST_RESUME_TIMEOUT_MS = 15_000;

/**
 * Returns and clears the id of the room that this tab was broadcasting to before the last navigation. Returns
 * null if there is none or BROADCAST_RESUME_TIMEOUT_MS has elapsed.
 */
function popBroadcastRoomId() {
  const [roomId, pageHideTime] = (sessionStorage.getItem("leading") ?? "").split(" ");
  sessionStorage.removeItem("leading");
  return Date.now() < Number(pageHideTime) + BROADCAST_RESUME_TIMEOUT_MS ? roomId : null;
}

/** Controls the class from a lab or lesson page, in the room last selected on /teach. */
export async function mountTeacherClient(root: HTMLElement) {
  const rooms: { id: string; name: string }[] = await requestJson("GET", "/rooms").catch(() => []);
  const room = rooms.find(({ id }) => id === localStorage.getItem("room")) ?? rooms[0];
  if (!room) return;

  const store = createStore<ClassroomState>();
  const panel = queryRequired(root, "#teacher-menu");
  const startBroadcastButton = queryRequired(panel, "[name=start-broadcast]", HTMLButtonElement);
  const tip = t("Send this page to your class, pause it, or let it follow you.");
  const menuButton = createElement(
    "button",
    { type: "button", popovertarget: "teacher-menu", "data-tip": tip },
    t("My class"),
  );
  const resendPresence = startPresenceReporting((message) => socket.send(message));
  let isResuming = popBroadcastRoomId() === room.id;
  let wasBroadcasting = false;
  const socket = openRoomSocket(room.id, store, {
    onOpen() {
      resendPresence();
      // Resume the broadcast after a reconnect, or after this tab navigates to another lab.
      if (isResuming || wasBroadcasting) socket.send({ type: "lead" });
      isResuming = false;
    },
    onRemoved: () => menuButton.remove(),
  });

  queryRequired(document, ".site-header nav").after(menuButton);
  setText(queryRequired(panel, "h2"), room.name);
  mountTeacherControls(panel, store, socket.send);
  queryRequired(panel, "[name=page]").onclick = () => {
    const { title, address: url } = getPageLocation(window);
    socket.send({ type: "send", title, address: url.replace(/^([^?#]*)\?[^#]*/, "$1") });
  };
  startBroadcastButton.onclick = () => socket.send({ type: "lead" });
  panel.ontoggle = () => {
    startBroadcastButton.disabled = !getActiveRunId();
  };

  addEventListener("pagehide", () => {
    if (wasBroadcasting) sessionStorage.setItem("leading", `${room.id} ${Date.now()}`);
    wasBroadcasting = false; // The page may be restored from the back/forward cache.
  });

  store.watch(["directives"], (directives) => {
    if (directives) wasBroadcasting = directives.leading; // Used to resume the broadcast after a reconnect.
    startBroadcastButton.hidden = Boolean(directives?.leading);
    const statusText = directives?.follow
      ? t("Class is following")
      : directives?.paused
        ? t("Class is paused")
        : "";
    setText(menuButton, statusText || t("My class"));
    menuButton.classList.toggle("teacher-menu-button", Boolean(statusText));
  });
}
