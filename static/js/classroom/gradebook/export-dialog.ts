/** The dialog that exports points for Canvas or Moodle, after saying who and what the file leaves out. */

import { buildApiUrl, requestJson } from "../../api/client.ts";
import type { ResponseBody } from "../../api/routes.ts";
import { runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";

type ExportReport = ResponseBody<"GET", "/rooms/{id}/export-report">;

/** @returns a function that opens the dialog for a room */
export function createExportDialog(dialog: HTMLDialogElement) {
  const [formatSelect, matchSelect] = dialog.querySelectorAll("select");
  const link = queryRequired(dialog, "a", HTMLAnchorElement);
  const reportElement = queryRequired(dialog, ".report");
  const requestTracker = createRequestTracker();
  let roomId = "";

  /** @param match if omitted, the server chooses the identifier that more students have */
  function loadReport(match?: string) {
    const query = new URLSearchParams({ format: formatSelect.value, ...(match && { match }) });
    const isLatest = requestTracker.startRequest();
    link.hidden = true;
    queryRequired(dialog, ".match").hidden = formatSelect.value !== "moodle";
    runWithErrorDisplay(
      async () => {
        const report = await requestJson("GET", `/rooms/${roomId}/export-report?${query}`);
        if (!isLatest()) return;
        if (report.match) matchSelect.value = report.match;
        reportElement.replaceChildren(...describeReport(report));
        link.href = buildApiUrl(`/rooms/${roomId}/grades.csv?${query}`).href;
        link.hidden = report.student_count === 0;
      },
      queryRequired(dialog, ".error-message"),
    );
  }

  formatSelect.onchange = () => loadReport();
  matchSelect.onchange = () => loadReport(matchSelect.value);
  queryRequired(dialog, "[name=close]").onclick = () => dialog.close();
  return (id: string) => {
    roomId = id;
    reportElement.replaceChildren();
    loadReport();
    dialog.showModal();
  };
}

function describeReport(report: ExportReport) {
  const listNames = (students: ExportReport["omitted"]) =>
    students.map(({ name, seat }) => `${name} #${seat}`);
  const instructions = report.match
    ? t(
        "In Moodle, open Grades, then Import. Map “{column}” to the same field, and each assignment to a grade item.",
        {
          column: report.match === "email" ? "Email address" : "ID number",
        },
      )
    : t("In Canvas, open Grades, then Import.");
  const omissionReason = report.match
    ? t(
        "Left out, because Moodle rejects the whole file if it cannot identify one student. Import a roster, or merge duplicates, on the Students tab.",
      )
    : t(
        "Left out, because they have no ID and Canvas would mistake them for a roster student of the same name. Merge duplicates on the Students tab.",
      );
  const warnings: [string, string[]][] = [
    [omissionReason, listNames(report.omitted)],
    [
      t("These students have no ID. Canvas matches them by name, or asks you who they are."),
      listNames(report.matched_by_name),
    ],
    [
      t("These columns are renamed, so that the importer reads them correctly."),
      report.renamed.map(({ title, header }) => `${title} → ${header}`),
    ],
    [
      t(
        "These assignments have grades above 100. Create their grade items in Moodle first, with a high enough maximum.",
      ),
      report.over_100_points,
    ],
  ];
  return [
    createElement(
      "p",
      {},
      createElement("strong", {}, t("Students in the file: {count}.", { count: report.student_count })),
      ` ${instructions}`,
    ),
    ...warnings
      .filter(([, items]) => items.length > 0)
      .map(([text, items]) =>
        createElement(
          "div",
          { class: text === omissionReason ? "warning omitted" : "warning" },
          createElement("p", {}, text),
          createElement("ul", { tabindex: 0 }, ...items.map((item) => createElement("li", {}, item))),
        ),
      ),
  ];
}
