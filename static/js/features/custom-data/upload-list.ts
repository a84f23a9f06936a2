import { requestJson } from "../../api/client.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { describeRowCount } from "../../panels/row-summary.ts";
import type { UploadSummary } from "./column-picker.ts";

/**
 * Renders the uploads that the current user can open into `list`. A teacher can share each one with any room.
 */
export async function renderUploadList(
  list: HTMLElement,
  handlers: { open(id: string): void; remove(id: string): void; showError(error: unknown): void },
) {
  const [uploads, rooms]: [UploadSummary[], { id: string; name: string }[]] = await Promise.all([
    requestJson("GET", "/datasets"),
    "teacher" in list.dataset ? requestJson("GET", "/rooms") : [],
  ]);

  function createShareCheckbox(upload: UploadSummary, room: { id: string; name: string }) {
    const checkbox = createElement("input", { type: "checkbox", checked: upload.rooms.includes(room.id) });
    checkbox.onchange = () =>
      requestJson(checkbox.checked ? "PUT" : "DELETE", `/rooms/${room.id}/datasets/${upload.id}`).catch(
        (error) => {
          checkbox.checked = !checkbox.checked;
          handlers.showError(error);
        },
      );
    return createElement("label", {}, checkbox, t("Share with {room}", { room: room.name }));
  }

  function createRow(upload: UploadSummary) {
    const { id, name, rows, is_own } = upload;
    const confirmDelete = () =>
      confirm(t("Delete “{name}”? Links to it will no longer open.", { name })) && handlers.remove(id);
    return createElement(
      "li",
      {},
      createElement("button", { type: "button", class: "link", onclick: () => handlers.open(id) }, name),
      createElement(
        "span",
        { class: "note" },
        describeRowCount({ rows, left_out: 0 }),
        !is_own && ` · ${t("from your teacher")}`,
      ),
      ...rooms.map((room) => createShareCheckbox(upload, room)),
      is_own &&
        createElement("button", { type: "button", class: "chip", onclick: confirmDelete }, t("Delete")),
    );
  }

  list.replaceChildren(...uploads.map(createRow));
}
