import { bindSubmitHandler } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { TeacherController } from "../types.ts";

/** The dialog that copies the selected room for another term, and then selects the copy. */
export function mountRoomCopy(_root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const dialog = queryRequired(document, "#room-copy", HTMLDialogElement);
  const form = queryRequired(dialog, "form", HTMLFormElement);
  const titleInput = queryRequired(form, "[name=title]", HTMLInputElement);
  let sourceId = "";

  queryRequired(document, "#room [name=copy]").onclick = () => {
    const { id, name } = requireValue(store.get("room"));
    sourceId = id;
    form.reset();
    titleInput.value = t("{name} (copy)", { name }).slice(0, titleInput.maxLength);
    dialog.showModal();
    titleInput.select();
  };
  queryRequired(form, "[name=cancel]").onclick = () => dialog.close();
  bindSubmitHandler(form, async ({ title, first_due_at: localTime }) => {
    const firstDueAt = localTime ? new Date(localTime).getTime() / 1000 : null;
    const room = await controller.sendRequest("POST", `/rooms/${sourceId}/copy`, {
      name: title,
      first_due_at: firstDueAt,
    });
    await controller.select({ roomId: room.id });
    store.set({ tab: "assignments" });
    dialog.close();
  });
}
