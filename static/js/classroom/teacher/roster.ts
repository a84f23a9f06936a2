import { buildApiUrl } from "../../api/client.ts";
import { createRemoveButton } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createNameTag } from "../grade-views.ts";
import type { ClassroomStore } from "../state.ts";
import type { Room, Student, TeacherController } from "../types.ts";
import { formatStudent, removeStudent } from "./deletion.ts";
import { isTeacher } from "./role.ts";
import { createStudentEditor } from "./student-editor.ts";

/** The room's students, and the settings that control who may join. */
export function mountRoster(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const [filterInput, rosterOnlyCheckbox, seatsInput] = ["filter", "roster-only", "seats"].map((name) =>
    queryRequired(root, `[name=${name}]`, HTMLInputElement),
  );
  const list = queryRequired(root, "ul");
  const openEditor = createStudentEditor(
    queryRequired(document, "#student-editor", HTMLDialogElement),
    controller,
  );
  const getRoom = () => requireValue(store.get("room"));

  function createRow(room: Room, student: Student, hasRoster: boolean) {
    const name = formatStudent(student);
    const fields = createElement(
      "div",
      { class: "student-fields" },
      createNameTag(student),
      createElement(
        "small",
        {},
        student.external_id ?? (hasRoster && !student.on_roster && t("Not on the roster")),
      ),
      createElement("small", {}, [student.email, student.section].filter(Boolean).join(" · ")),
    );
    const editButton = createElement(
      "button",
      {
        type: "button",
        class: "chip",
        "aria-label": t("Edit {name}", { name }),
        "data-tip": t("Rename this student, see or reset their sign-in code, or merge a duplicate."),
        onclick: () => openEditor(room, student),
      },
      t("Edit"),
    );
    const removeButton = createRemoveButton(t("Remove {name}", { name }), () =>
      removeStudent(controller, room, student),
    );
    return createElement("li", {}, fields, isTeacher && editButton, isTeacher && removeButton);
  }

  function renderList(room: Room) {
    const filter = filterInput.value.trim().toLowerCase();
    const students = room.students.filter((student) =>
      [formatStudent(student), student.external_id, student.email, student.section].some((value) =>
        value?.toLowerCase().includes(filter),
      ),
    );
    const hasRoster = room.students.some((student) => student.on_roster);
    setText(queryRequired(root, ".note"), `${filter && `${students.length} / `}${room.students.length}`);
    list.dataset.empty = room.students.length ? t("No student matches.") : t("Nobody has joined yet.");
    list.replaceChildren(...students.map((student) => createRow(room, student, hasRoster)));
  }

  // An assistant's rows have no buttons, so the list itself must take the focus to be scrolled by keyboard.
  if (!isTeacher) list.tabIndex = 0;
  filterInput.oninput = () => renderList(getRoom());
  queryRequired(root, "[name=add]").onclick = () => openEditor(getRoom());
  rosterOnlyCheckbox.onchange = async () => {
    const changes = { roster_only: rosterOnlyCheckbox.checked };
    if (!(await controller.trySendRequest("PATCH", `/rooms/${getRoom().id}`, changes)))
      rosterOnlyCheckbox.checked = getRoom().roster_only;
  };
  seatsInput.onchange = () =>
    seatsInput.reportValidity() &&
    controller.trySendRequest("PATCH", `/rooms/${getRoom().id}`, { seats: seatsInput.valueAsNumber });

  store.watch(["room", "tab"], (room: Room | null, tab) => {
    if (!room || tab !== "students") return;
    rosterOnlyCheckbox.checked = room.roster_only;
    if (document.activeElement !== seatsInput) seatsInput.valueAsNumber = room.seats;
    queryRequired(root, "[data-link=print]", HTMLAnchorElement).href = `/teach/rooms/${room.id}/cards`;
    queryRequired(root, "[data-link=download]", HTMLAnchorElement).href = buildApiUrl(
      `/rooms/${room.id}/cards.csv`,
    ).href;
    renderList(room);
  });
}
