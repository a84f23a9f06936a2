/** A student's assignments with their results, shared by the menu, the assignment bar and /assignments. */

import { requestJson } from "../../api/client.ts";
import { loadLabCatalog } from "../../api/lab-catalog.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatDateTime } from "../due-dates.ts";
import { createFlag, createResultBadge } from "../grade-views.ts";
import { loadInstructions } from "../instructions.ts";
import type { CourseworkItem } from "../types.ts";
import { createAnswerEditor } from "./answer-editor.ts";
import { getDraftUrl } from "./drafts.ts";

export async function loadCoursework(roomId: string, studentId: string) {
  await loadLabCatalog();
  return await requestJson("GET", `/rooms/${roomId}/students/${studentId}/coursework`);
}

export function hasAttemptsLeft({ assignment, result }: CourseworkItem) {
  return assignment.max_attempts == null || result.attempts < assignment.max_attempts;
}

export function isPending(item: CourseworkItem) {
  const { assignment, result, withheld } = item;
  const needsRun = !result.passed && !withheld && hasAttemptsLeft(item);
  return !assignment.closed && (needsRun || (assignment.written_answer && !result.answered));
}

export function createStatusBadge({ result, withheld }: CourseworkItem) {
  return withheld ? createFlag(t("Submitted")) : result.attempts > 0 && createResultBadge(result.passed);
}

/** Describes the due date and the attempts. */
export function describeSchedule({ assignment, result, due_at }: CourseworkItem) {
  const date = due_at != null && formatDateTime(due_at);
  return [
    date && (due_at === assignment.due_at ? t("Due {date}.", { date }) : t("Extended to {date}.", { date })),
    assignment.max_attempts &&
      t("Attempts used: {count} of {max}.", { count: result.attempts, max: assignment.max_attempts }),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Returns the URL at which the student continues an assignment. */
export async function getWorkUrl({ assignment: { id, lesson, page } }: CourseworkItem, studentId: string) {
  if (lesson) return page;
  const assignment = await requestJson("GET", `/assignments/${id}`);
  if (!assignment.spec)
    throw new Error(t("This assignment's configuration is no longer valid. Its submissions are kept."));
  return getDraftUrl(assignment, studentId);
}

/**
 * Fills `container` with the instructions and the answer's form.
 * @returns the student's work
 */
export async function renderTask(container: HTMLElement, { assignment }: CourseworkItem, studentId: string) {
  const instructions = createElement("div", { class: "instructions" });
  const [work] = await Promise.all([
    requestJson("GET", `/assignments/${assignment.id}/students/${studentId}`),
    loadInstructions(instructions, assignment.id),
  ]);
  // An existing form is kept, because the student may be typing in it.
  const editor = container.querySelector("form");
  container.querySelector(".instructions")?.remove();
  container.prepend(instructions);
  if (!assignment.written_answer) editor?.remove();
  else if (!editor) container.append(createAnswerEditor(assignment.id, studentId, work.answer));
  container.querySelector("form button")?.toggleAttribute("disabled", assignment.closed);
  return work;
}
