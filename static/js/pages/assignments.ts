import { isPending, loadCoursework } from "../classroom/student/coursework.ts";
import { createCourseworkCard } from "../classroom/student/coursework-card.ts";
import type { CourseworkItem } from "../classroom/types.ts";
import { runWithErrorDisplay } from "../controls/form-submit.ts";
import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { initPage } from "../shell/page.ts";

const POLL_INTERVAL_MS = 30_000;

const root = queryRequired(document, "#coursework");
const { person: studentId = "", room: roomId = "" } = root.dataset;
const cardList = queryRequired(root, ".cards");
const errorElement = queryRequired(root, ":scope > .error-message");
const cards = new Map<string, ReturnType<typeof createCourseworkCard>>();

/** Pending work comes first, by due date. The rest follows, newest first. */
function compareItems(a: CourseworkItem, b: CourseworkItem) {
  const getRank = (item: CourseworkItem) =>
    isPending(item) ? (item.due_at ?? Number.MAX_SAFE_INTEGER - 1) : Number.MAX_SAFE_INTEGER;
  return getRank(a) - getRank(b) || b.assignment.created - a.assignment.created;
}

async function renderCoursework() {
  const { items, now } = await loadCoursework(roomId, studentId);
  const elements = items.toSorted(compareItems).map((item) => {
    const card = cards.get(item.assignment.id) ?? createCourseworkCard(item, studentId);
    cards.set(item.assignment.id, card);
    card.update(item, now);
    return card.element;
  });
  // Existing cards keep their positions, so that none moves while the student types in it.
  for (const element of [...cardList.children])
    if (!elements.includes(element as HTMLElement)) element.remove();
  cardList.prepend(...elements.filter((element) => !element.isConnected));

  const earnedPoints = items.reduce((sum, { result }) => sum + (result.points ?? 0), 0);
  const totals = { count: items.filter(isPending).length, points: Number(earnedPoints.toFixed(2)) };
  setText(
    queryRequired(root, ".totals"),
    items.length > 0
      ? t("To do: {count}. Points so far: {points}.", totals)
      : t("None yet. They appear here when your teacher sets them."),
  );
}

function refresh() {
  if (!document.hidden) runWithErrorDisplay(renderCoursework, errorElement);
}

initPage();
refresh();
addEventListener("roomchange", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, POLL_INTERVAL_MS);
