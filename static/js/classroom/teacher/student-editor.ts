import { requestJson } from "../../api/client.ts";
import { bindSubmitHandler, requestConfirmation, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Room, Student, TeacherController } from "../types.ts";
import { describeContents, formatStudent } from "./deletion.ts";

/** Returns a function that opens the dialog for `student`, or for a new student if there is none. */
export function createStudentEditor(dialog: HTMLDialogElement, controller: TeacherController) {
  const [detailsForm, mergeForm] = dialog.querySelectorAll("form");
  const [nameInput, idInput, emailInput] = detailsForm.querySelectorAll("input");
  const credentials = queryRequired(dialog, ".credentials");
  const codeLabel = queryRequired(credentials, "code");
  const errorElement = queryRequired(detailsForm, ".error-message");
  const duplicateSelect = queryRequired(mergeForm, "select", HTMLSelectElement);
  let displayedStudent: Student | undefined;

  function open(room: Room, student?: Student) {
    displayedStudent = student;
    for (const element of dialog.querySelectorAll(".error-message, code")) element.textContent = "";
    setText(queryRequired(dialog, "h2"), student ? formatStudent(student) : t("Add a student"));
    nameInput.value = student?.name ?? "";
    idInput.value = student?.external_id ?? "";
    emailInput.value = student?.email ?? "";
    credentials.hidden = mergeForm.hidden = !student;
    bindSubmitHandler(detailsForm, () => save(room, student));
    if (student) {
      bindCredentials(room, student);
      bindMergeForm(room, student);
    }
    if (!dialog.open) dialog.showModal();
  }

  async function save(room: Room, student?: Student) {
    const fields = {
      name: nameInput.value,
      external_id: idInput.value.trim() || null,
      email: emailInput.value.trim() || null,
    };
    // The dialog stays open for a new student, to show the sign-in code.
    if (!student)
      return open(room, await controller.sendRequest("POST", `/rooms/${room.id}/students`, fields));
    await controller.sendRequest("PATCH", `/rooms/${room.id}/students/${student.id}`, fields);
    dialog.close();
  }

  function bindCredentials(room: Room, student: Student) {
    const path = `/rooms/${room.id}/students/${student.id}` as const;
    const showCode = (request: Promise<{ sign_in_code: string }>) =>
      runWithErrorDisplay(async () => {
        const { sign_in_code: code } = await request;
        if (displayedStudent === student) setText(codeLabel, code);
      }, errorElement);

    showCode(requestJson("GET", path));
    queryRequired(credentials, "a", HTMLAnchorElement).href =
      `/teach/rooms/${room.id}/cards?student=${student.id}`;
    queryRequired(credentials, "button").onclick = async () => {
      const question = t("Reset the code of {name}?", { name: formatStudent(student) });
      const warning = t(
        "The old code stops working, and the student is signed out on every device. Their work is kept.",
      );
      if (await requestConfirmation(question, warning, t("Reset the code")))
        showCode(requestJson("POST", `${path}/code`));
    };
  }

  function bindMergeForm(room: Room, student: Student) {
    const candidates = room.students
      .filter(({ id }) => id !== student.id)
      .sort((first, second) => first.name.localeCompare(second.name));
    duplicateSelect.replaceChildren(
      createElement("option", { value: "" }, t("Choose the duplicate…")),
      ...candidates.map((candidate) =>
        createElement("option", { value: candidate.id }, formatStudent(candidate)),
      ),
    );
    bindSubmitHandler(mergeForm, async () => {
      const duplicate = candidates[duplicateSelect.selectedIndex - 1];
      const contents = await requestJson("GET", `/rooms/${room.id}/students/${duplicate.id}/contents`);
      const names = { duplicate: formatStudent(duplicate), student: formatStudent(student) };
      const warning = t(
        "The work and the signed-in devices of {duplicate} move to {student}, and the duplicate’s sign-in code stops working. This cannot be undone.",
        names,
      );
      const question = t("Merge {duplicate} into {student}?", names);
      if (!(await requestConfirmation(question, `${warning}\n${describeContents(contents)}`, t("Merge"))))
        return;
      await controller.sendRequest("POST", `/rooms/${room.id}/students/${student.id}/merge`, {
        duplicate: duplicate.id,
      });
      dialog.close();
    });
  }

  queryRequired(dialog, "[name=cancel]").onclick = () => dialog.close();
  return open;
}
