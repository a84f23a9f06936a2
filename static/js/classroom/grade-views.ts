/** Grade results and leaderboards, shared by the teacher and student pages. */

import { createElement } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { formatScore } from "./assignment-summary.ts";
import { formatDateTime } from "./due-dates.ts";
import type { Goal, LeaderboardEntry, Result, Submission } from "./types.ts";

export function createResultBadge(passed: boolean) {
  return createElement(
    "span",
    { class: passed ? "grade-badge passed" : "grade-badge" },
    passed ? t("Passed") : t("Not yet"),
  );
}

export function createFlag(text: string, isWarning = false) {
  return createElement("span", { class: isWarning ? "grade-badge flag warning" : "grade-badge flag" }, text);
}

export function createSubmissionBadge({ withheld, passed }: Submission) {
  return withheld ? createFlag(t("Submitted")) : createResultBadge(passed);
}

export function createAttemptRow(
  submission: Submission,
  goal: Goal | null | undefined,
  result: Result,
  ...extraElements: (HTMLElement | false | undefined)[]
) {
  return createElement(
    "li",
    {},
    createElement("span", { class: "date" }, formatDateTime(submission.created)),
    result.attempts > 1 && result.submission === submission.id && createFlag(t("This one counts")),
    submission.late && createFlag(t("Late"), true),
    submission.score != null && createElement("b", {}, formatScore(goal, submission.score)),
    createSubmissionBadge(submission),
    ...extraElements,
    createCriteriaList(submission.criteria),
  );
}

export function createCriteriaList(criteria: Submission["criteria"]) {
  const items = criteria.map(({ met, text }) => createElement("li", { class: met ? "met" : "unmet" }, text));
  return createElement("ul", { class: "reasons" }, ...items);
}

/** The seat number distinguishes students who have the same name. */
export function createNameTag({ name, seat }: { name: string; seat: number | null }) {
  return createElement(
    "span",
    { class: "row-title" },
    createElement("bdi", {}, name),
    createElement("small", {}, ` #${seat}`),
  );
}

/** @param currentStudentId the student whose row is highlighted */
export function createLeaderboard(
  entries: LeaderboardEntry[],
  goal: Goal | null | undefined,
  currentStudentId?: string,
) {
  const rows = entries.map((entry) =>
    createElement(
      "li",
      { "aria-current": entry.student === currentStudentId && "true" },
      createElement("b", {}, String(entry.rank)),
      createNameTag(entry),
      createElement("span", {}, formatScore(goal, entry.score)),
      createResultBadge(entry.passed),
    ),
  );
  return createElement(
    "section",
    { class: "leaderboard" },
    createElement("h2", {}, t("Leaderboard")),
    createElement("ol", { class: "rows", "data-empty": t("Nobody has a score yet.") }, ...rows),
  );
}
