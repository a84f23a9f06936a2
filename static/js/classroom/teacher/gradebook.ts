import { buildApiUrl, ClientError, getErrorMessage, sendRequest } from "../../api/client.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { markSelected, queryRequired } from "../../lib/dom.ts";
import { createDetailsDialog } from "../gradebook/details-dialog.ts";
import { createExportDialog } from "../gradebook/export-dialog.ts";
import { createPointsTable } from "../gradebook/points-table.ts";
import { createPredictionsView } from "../gradebook/predictions.ts";
import type { ClassroomStore } from "../state.ts";

/** The Gradebook tab. It polls the server for the visible view, and only while the tab is selected. */
export function mountGradebook(root: HTMLElement, store: ClassroomStore) {
  const queryDialog = (selector: string) => queryRequired(root, selector, HTMLDialogElement);
  const openExport = createExportDialog(queryDialog("#grade-export"));
  const openDetails = createDetailsDialog(queryDialog("#grade-details"), {
    onChange: refresh,
    onClose: () => table.focus(),
  });
  const table = createPointsTable(queryRequired(root, "#points-view"), openDetails);
  const views = {
    points: { resource: "gradebook", show: table.show, pollIntervalMs: 10_000 },
    predictions: {
      resource: "lessons",
      show: createPredictionsView(queryRequired(root, "#predictions-view")),
      pollIntervalMs: 3000,
    },
  };
  const viewButtons = queryRequired(root, ".tabs").querySelectorAll("button");
  const requestTracker = createRequestTracker();
  let viewName: keyof typeof views = "points";
  let [roomId, shownJson, timer] = ["", "", 0];

  async function refresh() {
    clearTimeout(timer);
    const [view, isLatest] = [views[viewName], requestTracker.startRequest()];
    if (!roomId || store.get("tab") !== "gradebook") return;
    try {
      const json = await (await sendRequest("GET", `/rooms/${roomId}/${view.resource}`)).text();
      if (isLatest() && json !== shownJson) view.show(JSON.parse(json));
      if (isLatest()) shownJson = json;
    } catch (error) {
      // The controller reports a lost connection.
      if (isLatest() && error instanceof ClientError) store.set({ error: { text: getErrorMessage(error) } });
    }
    await store.waitForRender(); // Blocks while the browser's tab is hidden.
    if (isLatest()) timer = setTimeout(refresh, view.pollIntervalMs);
  }

  markSelected(viewButtons, viewName);
  for (const button of viewButtons) {
    button.onclick = () => {
      viewName = button.value as keyof typeof views;
      markSelected(viewButtons, viewName);
      for (const name of Object.keys(views)) queryRequired(root, `#${name}-view`).hidden = name !== viewName;
      refresh();
    };
  }
  queryRequired(root, "[name=export]").onclick = () => openExport(roomId);
  store.watch(["room", "tab"], (room) => {
    if ((room?.id ?? "") !== roomId) {
      [roomId, shownJson] = [room?.id ?? "", ""];
      table.show(null);
      queryRequired(root, "#grades", HTMLAnchorElement).href = buildApiUrl(
        `/rooms/${roomId}/grades.csv`,
      ).href;
    }
    refresh();
  });
}
