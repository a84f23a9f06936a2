import { requestConfirmation } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { Room, TeacherController } from "../types.ts";
import { deleteRoom } from "./deletion.ts";

/** Creates rooms, and shows the rest of the page once a room exists. */
export function mountRoomCreation(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  let isCreating = false;
  async function createRoom() {
    if (isCreating) return;
    isCreating = true;
    const name = t("Class {number}", { number: store.get("rooms").length + 1 });
    const room = await controller.trySendRequest("POST", "/rooms", { name });
    if (room) await controller.select({ roomId: room.id });
    // If the URL holds a configuration to assign, the assignment form opens instead.
    if (room && !location.hash) store.set({ isJoinCodeOpen: true });
    isCreating = false;
  }

  for (const button of root.querySelectorAll("[name=create]")) button.addEventListener("click", createRoom);
  store.watch(["room"], (room: Room | null) => {
    queryRequired(root, ".welcome").hidden = Boolean(room);
    for (const element of root.querySelectorAll("[data-needs-room]"))
      element.toggleAttribute("hidden", !room);
  });
}

/** The selected room's join code and actions. */
export function mountRoomControls(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const roomSelect = queryRequired(root, "select", HTMLSelectElement);
  const titleInput = queryRequired(root, "[name=title]", HTMLInputElement);
  const lockButton = queryRequired(root, "[name=lock]");
  const getRoomPath = () => `/rooms/${requireValue(store.get("room")).id}`;

  roomSelect.onchange = () => controller.select({ roomId: roomSelect.value });
  titleInput.onchange = () =>
    titleInput.value.trim() && controller.trySendRequest("PATCH", getRoomPath(), { name: titleInput.value });
  lockButton.onclick = () =>
    controller.trySendRequest("PATCH", getRoomPath(), { locked: !requireValue(store.get("room")).locked });
  queryRequired(root, "[name=show-code]").onclick = () => store.set({ isJoinCodeOpen: true });
  queryRequired(root, "[name=new-code]").onclick = async () => {
    const warning = t("The old code stops working. Current students stay.");
    if (await requestConfirmation(t("Change the code?"), warning, t("New code")))
      controller.trySendRequest("POST", `${getRoomPath()}/code`);
  };
  queryRequired(root, "[name=delete]").onclick = () =>
    deleteRoom(controller, requireValue(store.get("room")));

  store.watch(["rooms", "room"], (rooms: Room[], room: Room | null) => {
    if (!room) return;
    roomSelect.replaceChildren(
      ...rooms.map(({ id, name }) => createElement("option", { value: id, selected: id === room.id }, name)),
    );
    if (document.activeElement !== titleInput) titleInput.value = room.name;
    setText(queryRequired(root, ".room-code"), room.code);
    setText(lockButton, room.locked ? t("Unlock") : t("Lock"));
    root.classList.toggle("is-locked", room.locked || room.roster_only);
  });
}
