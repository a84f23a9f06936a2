import { requestConfirmation } from "../../controls/form-submit.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { hasUserChanges, navigateTo } from "../../run/restore.ts";
import type { PageLocation } from "../live/presence.ts";
import { getPageLocation } from "../live/presence.ts";
import { updateSavedLocations } from "../live/saved-work.ts";

/**
 * Navigates to `url`. A student gets a link back to the current work; the teacher uses the Back button.
 * @param replacedWork other work that the new page will overwrite
 */
export async function saveWorkAndNavigate(url: string, replacedWork: PageLocation[] = []) {
  const { person: userId = "", room: roomId } = queryRequired(document, "#classroom-menu").dataset;
  const assignmentId = new URLSearchParams(location.search).get("assignment");
  const isSavedAsDraft = assignmentId && !url.includes(assignmentId);
  const locationsToSave = hasUserChanges() && !isSavedAsDraft ? [getPageLocation(window)] : [];
  try {
    if (roomId) updateSavedLocations(userId, [...replacedWork, ...locationsToSave], url);
  } catch {
    const warning = t(
      "The browser's storage is full. To keep the work on screen, save it as an experiment first.",
    );
    if (!(await requestConfirmation(t("Leave this work?"), warning, t("Leave")))) return;
  }
  navigateTo(url);
}
