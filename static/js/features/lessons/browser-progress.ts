/** Lesson progress in localStorage: a guest's, or any user's from release 0.1.0. */

export type LessonProgress = {
  /** Index of the prediction that the student selected. */
  choice?: number | null;
  /** Number of experiment buttons clicked. */
  experiments?: number;
  explained?: boolean;
  solved?: boolean;
  /** Whether `solved` comes from imported browser progress, which earns no points. */
  isUnverified?: boolean;
};

const KEY_PREFIX = "lesson:";
const UNKNOWN_OWNER_KEY = "lesson-owner-unknown";

export function readBrowserProgress(lessonId: string): LessonProgress {
  try {
    return JSON.parse(localStorage.getItem(KEY_PREFIX + lessonId) ?? "") ?? {};
  } catch {
    return {};
  }
}

/** Merges `changes` into the stored progress, which another tab may have modified. */
export function updateBrowserProgress(lessonId: string, changes: LessonProgress) {
  localStorage.setItem(
    KEY_PREFIX + lessonId,
    JSON.stringify({ ...readBrowserProgress(lessonId), ...changes }),
  );
  markOwnerUnknown();
}

export function removeBrowserProgress(lessonId: string) {
  localStorage.removeItem(KEY_PREFIX + lessonId);
}

export function listBrowserLessonIds() {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(KEY_PREFIX))
    .map((key) => key.slice(KEY_PREFIX.length));
}

/**
 * Records that the stored progress may not belong to the next signed-in student. Without this flag, it dates
 * from release 0.1.0, in which a browser had one student, and nobody has signed in since.
 */
export function markOwnerUnknown() {
  if (listBrowserLessonIds().length > 0) localStorage.setItem(UNKNOWN_OWNER_KEY, "true");
}

export function isOwnerUnknown() {
  return localStorage.getItem(UNKNOWN_OWNER_KEY) !== null;
}
