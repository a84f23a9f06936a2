/** Creates the rows and cells of the gradebook's table. */

import { createElement } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import type { CellFlag, Gradebook, GradebookCell, GradebookRow } from "./types.ts";

const pointsFormat = new Intl.NumberFormat(language, { maximumFractionDigits: 2, useGrouping: false });
const dateFormat = new Intl.DateTimeFormat(language, { month: "short", day: "numeric" });

/** Each flag is shown as a word, so that no meaning depends on color. */
const FLAG_LABELS: [CellFlag, string][] = [
  ["missing", t("not submitted")],
  ["needs_marking", t("to mark")],
  ["late", t("late")],
  ["identical", t("identical")],
  ["overridden", t("override")],
];

export const formatPoints = (points?: number | null) => (points == null ? "–" : pointsFormat.format(points));

export function createHeaderRow({ assignments, max_points: maxPoints }: Gradebook) {
  const createHeader = (title: string, ...details: string[]) =>
    createElement(
      "th",
      { scope: "col", "data-tip": title },
      createElement("span", {}, title),
      ...details.map((text) => createElement("small", {}, text)),
    );
  const describeMaximum = (points: number) => t("out of {points}", { points: formatPoints(points) });
  return createElement(
    "tr",
    {},
    createElement("th", { scope: "col" }, t("Student")),
    createHeader(t("Total"), describeMaximum(maxPoints)),
    ...assignments.map(({ title, max_points: points, due_at: dueAt }) =>
      createHeader(
        title,
        describeMaximum(points),
        ...(dueAt === null ? [] : [t("due {date}", { date: dateFormat.format(1000 * dueAt) })]),
      ),
    ),
  );
}

export function createStudentRow({ id, name, seat, external_id: externalId, total, cells }: GradebookRow) {
  return createElement(
    "tr",
    { "data-student": id },
    createElement(
      "th",
      { scope: "row", "data-tip": name },
      createElement("bdi", {}, name),
      createElement("small", {}, externalId ? `#${seat} · ${externalId}` : `#${seat}`),
    ),
    createElement("td", {}, formatPoints(total)),
    ...cells.map(createGradeCell),
  );
}

/** Each assignment's mean covers the students who have points in it. */
export function createMeanRow({ assignments }: Gradebook, students: GradebookRow[]) {
  function createMeanCell(values: (number | null)[]) {
    const points = values.filter((value) => value !== null);
    const sum = points.reduce((total, value) => total + value, 0);
    return createElement("td", {}, formatPoints(points.length > 0 ? sum / points.length : null));
  }
  return createElement(
    "tr",
    {},
    createElement("th", { scope: "row" }, t("Mean")),
    createMeanCell(students.map(({ total }) => total)),
    ...assignments.map((_, index) => createMeanCell(students.map(({ cells }) => cells[index].points))),
  );
}

function createGradeCell(cell: GradebookCell) {
  const flags = FLAG_LABELS.filter(([flag]) => cell[flag]);
  const className = cell.needs_marking ? "pending" : cell.missing ? "missing" : cell.passed && "passed";
  const element = createElement("td", { class: className }, formatPoints(cell.points));
  if (flags.length > 0)
    element.append(" ", createElement("small", {}, flags.map(([, label]) => label).join(", ")));
  return element;
}
