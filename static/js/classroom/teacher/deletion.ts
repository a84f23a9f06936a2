/** Confirmations that say what deleting a student or a room destroys. */

import type { ResponseBody } from "../../api/routes.ts";
import { requestConfirmation } from "../../controls/form-submit.ts";
import { t } from "../../lib/i18n.ts";
import type { Room, Student, TeacherController } from "../types.ts";

type Contents = Partial<ResponseBody<"GET", "/rooms/{id}/contents">>;

/** Returns one line for each nonzero count. */
export function describeContents(contents: Contents) {
  const lines = {
    students: t("Students: {students}", contents),
    assistants: t("Teaching assistants: {assistants}", contents),
    assignments: t("Assignments: {assignments}", contents),
    submissions: t("Submissions: {submissions}", contents),
    answers: t("Written answers and comments: {answers}", contents),
    lesson_progress: t("Lessons started: {lesson_progress}", contents),
    grade_overrides: t("Grade overrides: {grade_overrides}", contents),
    extensions: t("Extensions: {extensions}", contents),
    experiments: t("Saved experiments: {experiments}", contents),
    uploads: t("Uploaded tables: {uploads}", contents),
  } satisfies Record<keyof Contents, string>;
  return Object.entries(lines)
    .filter(([name]) => contents[name as keyof Contents])
    .map(([, line]) => `• ${line}`)
    .join("\n");
}

export const formatStudent = ({ name, seat }: Student) => `${name} #${seat}`;

/** If anything would be lost, the teacher must type `name`. */
function confirmDeletion(question: string, name: string, contents: Contents, confirmLabel: string) {
  const description = describeContents(contents);
  return description
    ? requestConfirmation(question, `${t("This permanently deletes:")}\n${description}`, confirmLabel, name)
    : requestConfirmation(question, t("There is no stored work to lose."), confirmLabel);
}

export async function removeStudent(controller: TeacherController, room: Room, student: Student) {
  const path = `/rooms/${room.id}/students/${student.id}` as const;
  const contents = await controller.trySendRequest("GET", `${path}/contents`);
  const question = t("Remove {name}?", { name: formatStudent(student) });
  if (contents && (await confirmDeletion(question, student.name, contents, t("Remove"))))
    await controller.trySendRequest("DELETE", path);
}

export async function deleteRoom(controller: TeacherController, room: Room) {
  const contents = await controller.trySendRequest("GET", `/rooms/${room.id}/contents`);
  if (contents && (await confirmDeletion(t("Delete {name}?", room), room.name, contents, t("Delete"))))
    await controller.trySendRequest("DELETE", `/rooms/${room.id}`);
}
