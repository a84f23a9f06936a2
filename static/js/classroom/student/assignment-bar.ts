import { getErrorMessage, requestJson } from "../../api/client.ts";
import { requestConfirmation, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import {
  addPageHideListener,
  getCurrentLink,
  navigateTo,
  pauseAndGetRunId,
  setEpochBudget,
  setGraded,
} from "../../run/restore.ts";
import { describeGrading, describeTask } from "../assignment-summary.ts";
import { createCriteriaList, createFlag, createLeaderboard, createSubmissionBadge } from "../grade-views.ts";
import { hasUserInteracted } from "../live/presence.ts";
import type { ClassroomStore } from "../state.ts";
import type { Assignment, CourseworkItem, Submission } from "../types.ts";
import { lockControlsExcept } from "./control-locks.ts";
import { describeSchedule, hasAttemptsLeft, renderTask } from "./coursework.ts";
import { getAssignmentUrl, readDraft, saveDraft } from "./drafts.ts";

/**
 * The toolbar above a lab while an assignment is open.
 * @param initialAssignment the assignment as of page load
 */
export function mountAssignmentBar(
  root: HTMLElement,
  initialAssignment: Assignment,
  {
    store,
    studentId,
    refresh,
  }: {
    store: ClassroomStore;
    studentId: string;
    refresh: () => Promise<void>;
  },
) {
  const [resultsPopover, latestResult, leaderboardContainer] = [
    "#results",
    ".latest",
    ".leaderboard-container",
  ].map((selector) => queryRequired(root, selector));
  const submitButton = queryRequired(root, "[name=submit-run]", HTMLButtonElement);
  const assignmentPath = `/assignments/${initialAssignment.id}` as const;
  /** Returns the assignment's current state, because the teacher can close or delete it at any time. */
  const getItem = (): CourseworkItem | undefined =>
    store.get("coursework").find(({ assignment }) => assignment.id === initialAssignment.id);
  const taskPopover = queryRequired(root, "#task-popover");

  root.hidden = false;
  lockControlsExcept(queryRequired(document, "main"), initialAssignment.open);
  setEpochBudget(initialAssignment.budget.epochs ?? null);
  setGraded(true);
  // An unused second tab must not overwrite the first tab's draft.
  let savedLink = "";
  addPageHideListener(() => {
    const link = getCurrentLink();
    if (link !== savedLink && (hasUserInteracted() || !readDraft(initialAssignment.id, studentId)))
      saveDraft(initialAssignment, studentId, link);
    savedLink = link;
  });

  store.watch(["coursework"], () => {
    const item = getItem();
    const isOpen = item?.assignment.closed === false;
    submitButton.disabled = !(isOpen && hasAttemptsLeft(item));
    setText(queryRequired(root, "h2"), (item?.assignment ?? initialAssignment).title);
    setText(
      queryRequired(root, ".assignment-summary p"),
      isOpen
        ? `${describeTask(item.assignment)} ${describeSchedule(item)}`.trim()
        : t("Your teacher has closed this assignment."),
    );
    if (!item) return;
    const { instructions, written_answer } = item.assignment;
    setText(queryRequired(taskPopover, ".note"), describeGrading(item.assignment));
    Object.assign(queryRequired(root, "[name=task]"), {
      textContent: written_answer ? t("Instructions and answer") : t("Instructions"),
      hidden: !(instructions || written_answer || describeGrading(item.assignment)),
    });
  });

  taskPopover.ontoggle = ({ newState }) => {
    const item = getItem();
    if (newState !== "open" || !item) return;
    runWithErrorDisplay(
      () => renderTask(queryRequired(taskPopover, ".task"), item, studentId),
      queryRequired(taskPopover, ":scope > .error-message"),
    );
  };
  // Instructions are shown at once the first time that the student opens the assignment.
  if (initialAssignment.instructions && !readDraft(initialAssignment.id, studentId))
    taskPopover.togglePopover(true);

  /** Asks first if a submission would use one of few attempts, or replace one that was on time. */
  async function confirmSubmission({ assignment, result, due_at }: CourseworkItem) {
    const isPastDue = due_at != null && store.get("serverTime") > due_at;
    const warnings = [
      assignment.max_attempts &&
        t("This is attempt {number} of {max}.", {
          number: result.attempts + 1,
          max: assignment.max_attempts,
        }),
      isPastDue &&
        assignment.deferred_scores &&
        result.attempts > 0 &&
        t("It is late, and it replaces your last submission."),
    ].filter(Boolean);
    return (
      warnings.length === 0 ||
      (await requestConfirmation(t("Submit this run?"), warnings.join(" "), t("Submit")))
    );
  }

  async function showResults(beforeRefresh?: () => Promise<unknown>) {
    latestResult.replaceChildren(createElement("p", { class: "note" }, t("Checking…")));
    try {
      await beforeRefresh?.();
      await refresh();
      const item = getItem();
      if (!item) throw new Error(t("Your teacher has closed this assignment."));
      const { leaderboard, deferred_scores, closed, goal } = item.assignment;
      latestResult.replaceChildren(
        ...createResultElements(await requestJson("GET", `${assignmentPath}/submissions`), item),
      );
      const leaderboardEntries =
        leaderboard &&
        (closed || !deferred_scores) &&
        (await requestJson("GET", `${assignmentPath}/leaderboard`));
      leaderboardContainer.replaceChildren(
        leaderboardEntries ? createLeaderboard(leaderboardEntries, goal, studentId) : "",
      );
    } catch (error) {
      latestResult.replaceChildren(createElement("p", { class: "error-message" }, getErrorMessage(error)));
    }
  }

  submitButton.onclick = async () => {
    if (submitButton.ariaBusy === "true") return;
    submitButton.ariaBusy = "true";
    const preparation = Promise.all([pauseAndGetRunId(), refresh()]);
    await Promise.allSettled([preparation]); // `showResults` reports a failure.
    const item = getItem();
    if (!item || (await confirmSubmission(item))) {
      resultsPopover.togglePopover(true);
      await showResults(async () => {
        const [runId] = await preparation;
        if (item?.assignment.closed !== false) throw new Error(t("Your teacher has closed this assignment."));
        await requestJson("POST", `${assignmentPath}/submissions`, { run: runId });
      });
    }
    submitButton.ariaBusy = "false";
  };
  queryRequired(root, "[name=results]").onclick = () => showResults();
  queryRequired(root, "[name=leave]").onclick = () => navigateTo(`${location.pathname}#${getCurrentLink()}`);
  queryRequired(root, "[name=restart]").onclick = async () => {
    const warning = t("Your changes on this page are discarded. Your submissions are kept.");
    if (await requestConfirmation(t("Start this assignment again?"), warning, t("Start again")))
      navigateTo(getAssignmentUrl(initialAssignment));
  };
}

/** @param attempts newest first */
function createResultElements(attempts: Submission[], { assignment, result }: CourseworkItem) {
  const [latestAttempt] = attempts;
  if (!latestAttempt) return [createElement("p", { class: "note" }, t("You have not submitted yet."))];
  const passedBefore = !latestAttempt.passed && result.passed;
  return [
    createElement(
      "h2",
      {},
      createSubmissionBadge(latestAttempt),
      t("Attempt {number}", { number: attempts.length }),
      latestAttempt.late && createFlag(t("Late"), true),
    ),
    createCriteriaList(latestAttempt.criteria),
    latestAttempt.withheld ? createElement("p", { class: "note" }, describeGrading(assignment)) : "",
    assignment.written_answer && !result.answered
      ? createElement("p", { class: "note" }, t("You still have to submit a written answer."))
      : "",
    passedBefore
      ? createElement("p", { class: "note" }, t("An earlier attempt passed, and that still counts."))
      : "",
  ];
}
