import { requireValue } from "../../lib/assertions.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { ClassroomStore } from "../state.ts";
import type { AssignmentResults, TeacherController } from "../types.ts";
import { confirmLeavingWork, createStudentWorkView } from "./student-work.ts";

type StudentResult = AssignmentResults["students"][number];

/** @returns a function that opens the dialog with one student's work on the selected assignment */
export function createWorkDialog(store: ClassroomStore, controller: TeacherController) {
  const dialog = queryRequired(document, "#work-dialog", HTMLDialogElement);
  const nextButton = queryRequired(dialog, "[name=next]");
  let studentId = "";

  function findNextToMark() {
    const students = store.get("results")?.students ?? [];
    const index = students.findIndex(({ student }) => student === studentId);
    return [...students.slice(index + 1), ...students.slice(0, index)].find(
      ({ result }) => result.needs_marking,
    );
  }

  function openWork({ student, name, seat }: StudentResult) {
    const assignment = requireValue(store.get("assignment"));
    studentId = student;
    setText(queryRequired(dialog, "h2"), `${name} #${seat} · ${assignment.title}`);
    const view = createStudentWorkView(assignment.id, student, () => controller.select({}));
    queryRequired(dialog, ".content").replaceChildren(view);
    nextButton.hidden = !findNextToMark();
    if (!dialog.open) dialog.showModal();
  }

  async function leaveWork(nextEntry?: StudentResult) {
    if (!(await confirmLeavingWork(dialog))) return;
    if (nextEntry) openWork(nextEntry);
    else dialog.close();
  }

  nextButton.onclick = () => leaveWork(findNextToMark());
  queryRequired(dialog, "[name=close]").onclick = () => leaveWork();
  dialog.oncancel = (event) => {
    event.preventDefault();
    leaveWork();
  };
  return openWork;
}
