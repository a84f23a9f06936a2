import { bindSubmitHandler } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { Room, TeacherController } from "../types.ts";

const MAX_NAME_COUNT = 40;

/** Dialog for a projector, with the join code, its QR code and the students who joined most recently. */
export function mountJoinCode(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const dialog = root as HTMLDialogElement;
  const qrImage = queryRequired(root, "img", HTMLImageElement);
  const addressDetails = queryRequired(root, ".address", HTMLDetailsElement);
  const addressInput = queryRequired(addressDetails, "input", HTMLInputElement);
  let displayedUrl: string | null | undefined;

  addressInput.placeholder = `192.168.1.20:${location.port || 80}`;
  dialog.onclose = () => store.set({ isJoinCodeOpen: false });
  bindSubmitHandler(
    queryRequired(addressDetails, "form", HTMLFormElement),
    ({ address }) =>
      controller.sendRequest("PATCH", `/rooms/${requireValue(store.get("room")).id}`, { address }),
    queryRequired(addressDetails, ".error-message"),
  );

  function renderJoinUrl({ id, join_url, address, reachable }: Room) {
    const url = reachable ? join_url : null;
    // Keep a manually entered address editable: it may be mistyped, or change with the network.
    addressDetails.hidden = !reachable || Boolean(url && !url.startsWith(`${address}/`));
    if (url === displayedUrl) return;
    displayedUrl = url;
    addressDetails.open = queryRequired(root, ".location").hidden = qrImage.hidden = !url;
    addressInput.value = address ?? "";
    if (!url) return;
    setText(queryRequired(root, ".location strong"), url.replace(/^http:\/\/|\?.*/g, ""));
    // The query string busts the cache when the URL changes.
    qrImage.src = `/api/rooms/${id}/qr.svg?${new URLSearchParams({ url })}`;
  }

  store.watch(["isJoinCodeOpen", "room"], (isOpen, room: Room | null) => {
    if (!isOpen || !room) return dialog.close();
    if (!dialog.open) dialog.showModal();
    renderJoinUrl(room);
    setText(queryRequired(root, "h2"), room.name);
    setText(queryRequired(root, ".room-code"), room.code);
    setText(queryRequired(root, ".count"), t("Joined: {count}", { count: room.students.length }));
    queryRequired(root, ".locked").hidden = !room.locked;
    queryRequired(root, ".roster-only").hidden = !room.roster_only;
    queryRequired(root, ".unreachable").hidden = room.reachable;
    const recentStudents = room.students.slice(-MAX_NAME_COUNT).reverse();
    queryRequired(root, ".joined-students").replaceChildren(
      ...recentStudents.map(({ name }) => createElement("li", {}, name)),
    );
  });
}
