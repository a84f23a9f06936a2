/** The user's progress in the lessons: on the server for a signed-in student, and otherwise in the browser. */

import { ClientError, getErrorMessage, requestJson } from "../../api/client.ts";
import type { ResponseBody } from "../../api/routes.ts";
import { createBackoff } from "../../lib/async.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { adoptGuestAttempt } from "./attempt.ts";
import type { LessonProgress } from "./browser-progress.ts";
import {
  isOwnerUnknown,
  listBrowserLessonIds,
  readBrowserProgress,
  removeBrowserProgress,
  updateBrowserProgress,
} from "./browser-progress.ts";

type ProgressRepository = {
  read(lessonId: string): LessonProgress;
  update(lessonId: string, changes: LessonProgress): void;
};
type PendingChange = { lessonId: string; changes: LessonProgress };

const INITIAL_RETRY_DELAY_MS = 1000;
const MAX_RETRY_DELAY_MS = 10_000;

/** @param onChange called when another tab or device may have changed the progress */
export async function openProgressRepository(onChange: () => void): Promise<ProgressRepository> {
  const root = document.getElementById("stored-progress");
  if (root) return await openServerRepository(root, onChange);
  // "pageshow" fires when the page is restored from the back/forward cache.
  addEventListener("pageshow", ({ persisted }) => persisted && onChange());
  addEventListener("storage", onChange);
  return { read: readBrowserProgress, update: updateBrowserProgress };
}

async function openServerRepository(root: HTMLElement, onChange: () => void): Promise<ProgressRepository> {
  const { student: studentId = "", progress: progressJson = "" } = root.dataset;
  const path = `/students/${studentId}/lessons` as const;
  const errorNotice = queryRequired(root, ".error");
  const backoff = createBackoff(INITIAL_RETRY_DELAY_MS, MAX_RETRY_DELAY_MS);
  let serverProgress: ResponseBody<"GET", typeof path> = JSON.parse(progressJson);
  let isSending = false;
  let changeCount = 0;

  // Unsent changes are kept in sessionStorage, so that they survive a reload or a move to the next lesson.
  const pendingKey = `lesson-changes ${studentId}`;
  const readPendingChanges = (): PendingChange[] => JSON.parse(sessionStorage.getItem(pendingKey) ?? "[]");
  function writePendingChanges(pendingChanges: PendingChange[]) {
    if (pendingChanges.length > 0) sessionStorage.setItem(pendingKey, JSON.stringify(pendingChanges));
    else sessionStorage.removeItem(pendingKey);
  }

  function showError(message: string) {
    Object.assign(errorNotice, { textContent: message, hidden: !message });
  }

  /** Sends the changes one at a time, because the first prediction is the one that counts. */
  async function sendPendingChanges() {
    if (isSending) return;
    isSending = true;
    for (let pending = readPendingChanges()[0]; pending; pending = readPendingChanges()[0]) {
      // The server sets `solved` itself, when it grades the challenge.
      const { choice, experiments, explained } = pending.changes;
      try {
        const lessonPath = `${path}/${pending.lessonId}` as const;
        serverProgress[pending.lessonId] = await requestJson("PATCH", lessonPath, {
          choice,
          experiments,
          explained,
        });
        backoff.resetDelay();
        showError("");
      } catch (error) {
        if (!(error instanceof ClientError)) {
          showError(
            t("Your progress is not saved yet, because the server is not responding. Keep this tab open."),
          );
          await backoff.waitForRetry();
          continue;
        }
        showError(t("Your progress was not saved. {reason}", { reason: error.message }));
      }
      writePendingChanges(readPendingChanges().slice(1));
    }
    isSending = false;
  }

  async function refresh() {
    const initialChangeCount = changeCount;
    if (document.hidden || isSending) return;
    try {
      const response = await requestJson("GET", path);
      if (changeCount !== initialChangeCount) return; // The response may predate this tab's change.
      serverProgress = response;
      onChange();
    } catch (error) {
      if (error instanceof ClientError) location.reload(); // The student has signed out.
    }
  }

  async function importBrowserProgress() {
    const entries = listBrowserLessonIds().map((id) => {
      const { choice, experiments, explained, solved } = readBrowserProgress(id);
      return [id, { choice, experiments, explained, solved }];
    });
    serverProgress = await requestJson("POST", path, Object.fromEntries(entries));
    for (const id of listBrowserLessonIds().filter((id) => id in serverProgress)) {
      adoptGuestAttempt(id);
      removeBrowserProgress(id);
    }
  }

  /** Asks before importing, because the progress on a shared computer may be someone else's. */
  function offerImport() {
    const [offer, answeredKey] = [
      queryRequired(root, ".import-offer"),
      `lesson-import-answered ${studentId}`,
    ];
    const closeOffer = () => {
      localStorage.setItem(answeredKey, "true");
      offer.hidden = true;
    };
    offer.hidden = localStorage.getItem(answeredKey) !== null;
    queryRequired(offer, "[name=decline]").onclick = closeOffer;
    queryRequired(offer, "[name=import]").onclick = () =>
      importBrowserProgress().then(() => {
        closeOffer();
        location.reload();
      }, showImportError);
  }

  const showImportError = (error: unknown) => showError(getErrorMessage(error));
  if (listBrowserLessonIds().length > 0) {
    if (isOwnerUnknown()) offerImport();
    else await importBrowserProgress().catch(showImportError);
  }
  sendPendingChanges();
  document.addEventListener("visibilitychange", refresh); // Also fires on a restore from the back/forward cache.

  return {
    read(lessonId) {
      const {
        solved_at: solvedAt,
        solved_in_browser: wasImported,
        ...steps
      } = serverProgress[lessonId] ?? {};
      const progress: LessonProgress = { ...steps, solved: Boolean(solvedAt) };
      for (const pending of readPendingChanges())
        if (pending.lessonId === lessonId) Object.assign(progress, pending.changes);
      return wasImported && !progress.solved ? { ...progress, solved: true, isUnverified: true } : progress;
    },
    update(lessonId, changes) {
      changeCount++;
      writePendingChanges([...readPendingChanges(), { lessonId, changes }]);
      sendPendingChanges();
    },
  };
}
