import { requestConfirmation, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import {
  describeAssignment,
  describeGrading,
  formatEarnedPoints,
  formatScore,
} from "../assignment-summary.ts";
import { formatDateTime } from "../due-dates.ts";
import { createFlag, createLeaderboard, createNameTag, createResultBadge } from "../grade-views.ts";
import { loadInstructions } from "../instructions.ts";
import type { ClassroomStore } from "../state.ts";
import type { Assignment, AssignmentResults, TeacherController } from "../types.ts";
import { createWorkDialog } from "./work-dialog.ts";

type StudentResult = AssignmentResults["students"][number];

/** The room's assignments, newest first. */
export function mountAssignmentList(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  store.watch(["assignments", "assignment"], (assignments: Assignment[], selectedAssignment) => {
    const rows = assignments.map(({ id, title, closed }) =>
      createElement(
        "li",
        { "aria-current": id === selectedAssignment?.id && "true" },
        createElement(
          "button",
          { type: "button", class: "entry", onclick: () => controller.select({ assignmentId: id }) },
          title,
        ),
        closed && createElement("small", {}, t("Closed")),
      ),
    );
    queryRequired(root, "ul").replaceChildren(...rows.reverse());
  });
}

/** The selected assignment and its submissions. */
export function mountSubmissions(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const getAssignmentPath = () => `/assignments/${requireValue(store.get("assignment")).id}`;
  const checkboxes = [...root.querySelectorAll("input")];

  const openWork = createWorkDialog(store, controller);

  queryRequired(root, "[name=edit]").onclick = () => store.set({ editedAssignment: store.get("assignment") });
  for (const checkbox of checkboxes)
    checkbox.onchange = () =>
      controller.trySendRequest("PATCH", getAssignmentPath(), { [checkbox.name]: checkbox.checked });
  queryRequired(root, "[name=delete]").onclick = async () => {
    const [assignmentPath, question] = [
      getAssignmentPath(),
      t("Delete {name}?", { name: requireValue(store.get("assignment")).title }),
    ];
    const warning = t("All its submissions are deleted too.");
    if (await requestConfirmation(question, warning, t("Delete")))
      controller.trySendRequest("DELETE", assignmentPath);
  };

  function createRow(assignment: Assignment, entry: StudentResult) {
    const { result } = entry;
    return createElement(
      "li",
      {},
      createElement(
        "button",
        { type: "button", class: "entry", onclick: () => openWork(entry) },
        createNameTag(entry),
      ),
      result.extension != null && createFlag(t("Extension")),
      result.late && createFlag(t("Late"), true),
      result.identical && createFlag(t("Identical timeline"), true),
      result.needs_marking && createFlag(t("Awaiting marking"), true),
      result.score != null && createElement("b", {}, formatScore(assignment.goal, result.score)),
      result.attempts > 0 && createResultBadge(result.passed),
      createElement("small", {}, formatEarnedPoints(assignment, result)),
    );
  }

  function renderResults(assignment: Assignment, { students, outdated_count }: AssignmentResults) {
    const hasWork = ({ result }: StudentResult) => result.attempts > 0 || result.answered;
    const createRows = (entries: StudentResult[]) => entries.map((entry) => createRow(assignment, entry));
    const studentsWithoutWork = students.filter((entry) => !hasWork(entry));
    queryRequired(root, ".submissions").replaceChildren(...createRows(students.filter(hasWork)));
    queryRequired(root, ".without-work ul").replaceChildren(...createRows(studentsWithoutWork));
    queryRequired(root, ".without-work").hidden = studentsWithoutWork.length === 0;
    setText(
      queryRequired(root, ".without-work summary"),
      t("Students with no submission: {count}", { count: studentsWithoutWork.length }),
    );
    const total = students.reduce((sum, { result }) => sum + result.attempts, 0);
    const count = total - outdated_count;
    queryRequired(root, ".regrading").hidden = outdated_count === 0;
    setText(
      queryRequired(root, ".regrading span"),
      t("Regrading: {count} of {total} submissions", { count, total }),
    );
    Object.assign(queryRequired(root, "progress"), { max: total || 1, value: count });
  }

  store.watch(["assignment"], (assignment) => {
    root.hidden = !assignment;
    if (!assignment) return;
    setText(queryRequired(root, "h2"), assignment.title);
    setText(queryRequired(root, ".terms"), describeAssignment(assignment));
    const dueText =
      assignment.due_at == null ? "" : t("Due {date}.", { date: formatDateTime(assignment.due_at) });
    setText(queryRequired(root, ".grading"), `${dueText} ${describeGrading(assignment)}`.trim());
    const instructions = queryRequired(root, ".instructions");
    queryRequired(root, ".instructions-details").hidden = !assignment.instructions;
    if (assignment.instructions)
      runWithErrorDisplay(() => loadInstructions(instructions, assignment.id), instructions);
    queryRequired(root, "label:has([name=leaderboard])").hidden = Boolean(assignment.lesson);
    queryRequired(root, ".leaderboard-container").hidden = Boolean(assignment.lesson);
    const href = assignment.spec ? `${assignment.page}#${encodeFragment(assignment.spec)}` : assignment.page;
    Object.assign(queryRequired(root, "a", HTMLAnchorElement), {
      href,
      hidden: !(assignment.spec || assignment.lesson),
    });
    for (const checkbox of checkboxes)
      checkbox.checked = assignment[checkbox.name as "leaderboard" | "closed"];
  });
  store.watch(["assignment", "results", "standings"], (assignment, results, leaderboardEntries) => {
    if (!(assignment && results)) return;
    renderResults(assignment, results);
    queryRequired(root, ".leaderboard-container").replaceChildren(
      createLeaderboard(leaderboardEntries, assignment.goal),
    );
  });
}
