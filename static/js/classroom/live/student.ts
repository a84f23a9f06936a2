import { queryRequired } from "../../lib/dom.ts";
import { createStore } from "../../state/store.ts";
import { isSignedOut, SIGNED_OUT_URL } from "../account/sign-out.ts";
import type { ClassroomState } from "../state.ts";
import { startPresenceReporting } from "./presence.ts";
import type { Directives } from "./room-socket.ts";
import { openRoomSocket } from "./room-socket.ts";
import { createRunPreview } from "./run-preview.ts";
import { mountSavedLocations } from "./saved-locations.ts";

/**
 * Applies the teacher's directives. A hidden tab does not render, so it applies them when it becomes visible.
 */
export function mountStudentClient(root: HTMLElement, userId: string, roomId: string) {
  const store = createStore<ClassroomState>();
  const [pausedDialog, followingDialog] = ["#paused", "#following"].map((id) =>
    queryRequired(root, id, HTMLDialogElement),
  );
  const showPreview = createRunPreview(queryRequired(followingDialog, ".run-frame"));
  const saveAndNavigate = mountSavedLocations(queryRequired(root, "#saved-locations"), store, userId);
  const resendPresence = startPresenceReporting((message) => socket.send(message));
  const socket = openRoomSocket(roomId, store, {
    onOpen() {
      resendPresence();
      // Assignments may have been created while disconnected.
      if (store.get("directives") === null) dispatchEvent(new CustomEvent("roomchange"));
    },
    userId,
    onRemoved: () => (isSignedOut() ? location.replace(SIGNED_OUT_URL) : location.assign("/join?removed")),
  });

  function updateOverlay() {
    const directives: Directives | null = store.get("directives");
    const activeDialog = directives?.follow ? followingDialog : directives?.paused ? pausedDialog : null;
    for (const dialog of [pausedDialog, followingDialog]) if (dialog !== activeDialog) dialog.close();
    if (activeDialog && !activeDialog.open) activeDialog.showModal();
    showPreview(directives?.follow ?? null);
  }

  // Older browsers let Escape close the dialog.
  for (const dialog of [pausedDialog, followingDialog]) dialog.onclose = updateOverlay;
  // If the body has focus, key events would otherwise trigger the lab's keyboard shortcuts.
  addEventListener(
    "keydown",
    (event) => (pausedDialog.open || followingDialog.open) && event.stopPropagation(),
    true,
  );
  store.watch(["directives"], (directives: Directives | null) => {
    updateOverlay();
    const storageKey = `sent ${userId}`;
    if (!directives?.sent || localStorage.getItem(storageKey) === directives.sent.id) return;
    if (saveAndNavigate(directives.sent.address)) localStorage.setItem(storageKey, directives.sent.id);
  });
}
