/** Each student's draft of an assignment, stored in localStorage so that work can be resumed. */

import { encodeFragment } from "../../state/url-codec.ts";
import type { Assignment } from "../types.ts";

export function saveDraft({ id }: Assignment, studentId: string, link: string) {
  localStorage.setItem(`draft ${studentId} ${id}`, link);
}

export function readDraft(assignmentId: string, studentId: string) {
  return localStorage.getItem(`draft ${studentId} ${assignmentId}`) || undefined;
}

export function getDraftUrl(assignment: Assignment, studentId: string) {
  return getAssignmentUrl(assignment, readDraft(assignment.id, studentId));
}

export function getAssignmentUrl(assignment: Assignment, link = getInitialLink(assignment)) {
  return `${assignment.page}?assignment=${assignment.id}#${link}`;
}

/**
 * Returns the link to the assignment's initial spec. If there is an epoch budget, it becomes the target
 * epoch, so the run stops there.
 */
function getInitialLink({ spec, budget: { epochs } }: Assignment) {
  return encodeFragment(epochs ? { ...spec, target: { ...spec?.target, epoch: epochs } } : { ...spec });
}
