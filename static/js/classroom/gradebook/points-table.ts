/** The table of students by assignments, with its search, filter and order. */

import { queryRequired, setText } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import { createHeaderRow, createMeanRow, createStudentRow } from "./cells.ts";
import { bindGridNavigation } from "./grid-navigation.ts";
import type { CellFlag, Gradebook, GradebookColumn, GradebookRow } from "./types.ts";

/** Rows are added over several frames, so that the first screen does not wait for the layout of all of them. */
const ROWS_PER_FRAME = 20;
const FIRST_GRADE_COLUMN = 2;

const collator = new Intl.Collator(language);
const COMPARATORS: Record<string, (a: GradebookRow, b: GradebookRow) => number> = {
  seat: (a, b) => (a.seat ?? 0) - (b.seat ?? 0),
  name: (a, b) => collator.compare(a.name, b.name),
  total: (a, b) => a.total - b.total,
};

/** Removes case and accents, so that "zoe" finds "Zoë". */
const normalizeText = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export function createPointsTable(
  root: HTMLElement,
  openDetails: (student: GradebookRow, assignment: GradebookColumn) => void,
) {
  const table = queryRequired(root, "table", HTMLTableElement);
  const [head, body, foot] = ["thead", "tbody", "tfoot"].map((tag) => queryRequired(table, tag));
  const searchInput = queryRequired(root, "[name=search]", HTMLInputElement);
  const [filterSelect, orderSelect] = root.querySelectorAll("select");
  const status = queryRequired(root, "[role=status]");
  const loadingText = status.textContent;
  /** An unchanged row keeps its element, so that a refresh costs no layout. */
  const rowCache = new Map<string, { json: string; element: HTMLTableRowElement }>();
  let gradebook: Gradebook | null = null;
  let frameId = 0;

  const restoreTabStop = bindGridNavigation(table, (cell) => {
    const student = gradebook?.students.find(({ id }) => id === cell.parentElement?.dataset.student);
    const assignment = gradebook?.assignments[cell.cellIndex - FIRST_GRADE_COLUMN];
    if (student && assignment) openDetails(student, assignment);
  });

  function selectStudents({ students }: Gradebook) {
    const [words, flag] = [
      normalizeText(searchInput.value).split(/\s+/),
      filterSelect.value as CellFlag | "",
    ];
    return students
      .filter(({ name, seat, external_id: externalId, email, section, cells }) => {
        const text = normalizeText([name, `#${seat}`, externalId, email, section].join(" "));
        return words.every((word) => text.includes(word)) && (!flag || cells.some((cell) => cell[flag]));
      })
      .sort(COMPARATORS[orderSelect.value]);
  }

  function getRowElement(student: GradebookRow) {
    const [json, cached] = [JSON.stringify(student), rowCache.get(student.id)];
    if (cached?.json === json) return cached.element;
    const element = createStudentRow(student);
    rowCache.set(student.id, { json, element });
    return element;
  }

  function renderRows(students: GradebookRow[], hadFocus = table.contains(document.activeElement)) {
    const elements = students.slice(0, body.childElementCount + ROWS_PER_FRAME).map(getRowElement);
    const elementSet = new Set<Element>(elements);
    for (const element of [...body.children]) if (!elementSet.has(element)) element.remove();
    let nextElement = body.firstElementChild;
    for (const element of elements) {
      if (element === nextElement) nextElement = element.nextElementSibling;
      else body.insertBefore(element, nextElement);
    }
    restoreTabStop(hadFocus);
    table.ariaBusy = String(elements.length < students.length);
    if (elements.length === students.length) return;
    // An animation frame's callback precedes its paint, so the next rows wait for the frame after it.
    frameId = requestAnimationFrame(() => {
      frameId = requestAnimationFrame(() => renderRows(students));
    });
  }

  function render() {
    cancelAnimationFrame(frameId);
    queryRequired(root, ".table-scroller").hidden = !gradebook;
    if (!gradebook) return setText(status, loadingText);
    const [students, hadFocus] = [selectStudents(gradebook), table.contains(document.activeElement)];
    table.style.setProperty("--assignment-count", String(gradebook.assignments.length));
    head.replaceChildren(createHeaderRow(gradebook));
    foot.replaceChildren(createMeanRow(gradebook, students));
    renderRows(students, hadFocus);
    setText(status, describeSelection(gradebook, students.length));
  }

  for (const control of [searchInput, filterSelect, orderSelect]) control.oninput = render;
  return {
    /** @param value null while another room's gradebook is loading */
    show(value: Gradebook | null) {
      gradebook = value;
      if (!value) {
        rowCache.clear();
        body.replaceChildren();
      }
      render();
    },
    focus: () => restoreTabStop(true),
  };
}

function describeSelection({ students, assignments }: Gradebook, shownCount: number) {
  if (students.length === 0) return t("No students yet. Import a roster, or show the room’s code.");
  if (assignments.length === 0) return t("No assignments yet. Each one gets a column here.");
  return t("Students shown: {shown} of {count}. Select a cell to see its submissions.", {
    shown: shownCount,
    count: students.length,
  });
}
