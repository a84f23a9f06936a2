import { requestJson } from "../../api/client.ts";
import { runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createStore } from "../../state/store.ts";
import { describeTask } from "../assignment-summary.ts";
import type { ClassroomState } from "../state.ts";
import type { CourseworkItem } from "../types.ts";
import { mountAssignmentBar } from "./assignment-bar.ts";
import { createStatusBadge, describeSchedule, getWorkUrl, isPending, loadCoursework } from "./coursework.ts";
import { saveWorkAndNavigate } from "./leave-room.ts";

/**
 * Lists a student's assignments, shows the pending count, and opens the assignment named in the URL.
 * @returns a function that reloads the assignments from the server
 */
export function mountStudentAssignments(
  root: HTMLElement,
  studentId: string,
  roomId: string,
): () => Promise<void> {
  const store = createStore<ClassroomState>();
  const badge = queryRequired(document, "#pending-count");
  const menu = queryRequired(document, "#classroom-menu");
  let requestedId = new URLSearchParams(location.search).get("assignment");

  async function refresh() {
    const { items, now } = await loadCoursework(roomId, studentId);
    store.set({ coursework: items, serverTime: now });
    const requestedItem = items.find(
      ({ assignment: { id, page, lesson } }) => id === requestedId && page === location.pathname && !lesson,
    );
    if (!requestedItem) return;
    const assignment = await requestJson("GET", `/assignments/${requestedItem.assignment.id}`);
    if (!requestedId) return; // A concurrent refresh has mounted the bar.
    requestedId = null;
    mountAssignmentBar(queryRequired(document, "#assignment-bar"), assignment, { store, studentId, refresh });
  }

  function createRow(item: CourseworkItem) {
    const { assignment } = item;
    const openAssignment = async () =>
      location.search.includes(assignment.id)
        ? menu.hidePopover()
        : saveWorkAndNavigate(await getWorkUrl(item, studentId));
    const onclick = () => runWithErrorDisplay(openAssignment, queryRequired(menu, ".error-message"));
    return createElement(
      "li",
      {},
      createElement(
        "button",
        { type: "button", class: "entry", onclick },
        createElement("strong", {}, assignment.title),
        createElement(
          "small",
          {},
          assignment.closed ? t("Closed") : describeSchedule(item) || describeTask(assignment),
        ),
      ),
      createStatusBadge(item),
    );
  }

  queryRequired(root, "a").onclick = (event) => {
    event.preventDefault();
    saveWorkAndNavigate("/assignments");
  };
  store.watch(["coursework"], (items) => {
    queryRequired(root, "ul").replaceChildren(...items.map(createRow).reverse());
    const pendingCount = items.filter(isPending).length;
    badge.hidden = pendingCount === 0;
    badge.textContent = t("{count} to do", { count: pendingCount });
  });
  return refresh;
}
