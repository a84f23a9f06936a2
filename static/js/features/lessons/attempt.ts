/** The student's work in a lesson's lab, stored in localStorage. */
export type Attempt = {
  /** URL fragment of the work, without the "#". */
  link?: string;
  /** Whether the lab last showed this attempt rather than an experiment. */
  isOpen?: boolean;
  /** The work that was replaced by loading the challenge's configuration. */
  previousLink?: string;
  /** The experiment that the lab last showed, unless `isOpen`. */
  experiment?: { preset: string; link?: string };
  /** The numeric answer, as typed. */
  answer?: string;
};

/** The id of the signed-in student for whom the page was rendered. */
export const studentId = document.getElementById("stored-progress")?.dataset.student;

const getGuestKey = (lessonId: string) => `attempt:${lessonId}`;
const getStorageKey = (lessonId: string) =>
  studentId ? `attempt ${studentId} ${lessonId}` : getGuestKey(lessonId);

/** Moves the guest's attempt to the signed-in student, unless the student already has one. */
export function adoptGuestAttempt(lessonId: string) {
  const guestAttempt = localStorage.getItem(getGuestKey(lessonId));
  const { link, previousLink, answer } = readAttempt(lessonId);
  if (!guestAttempt || link || previousLink || answer) return;
  localStorage.removeItem(getGuestKey(lessonId));
  localStorage.setItem(getStorageKey(lessonId), guestAttempt);
}

export function readAttempt(lessonId: string): Attempt {
  return JSON.parse(localStorage.getItem(getStorageKey(lessonId)) ?? "{}");
}

export function updateAttempt(lessonId: string, changes: Attempt) {
  const attempt = { ...readAttempt(lessonId), ...changes };
  localStorage.setItem(getStorageKey(lessonId), JSON.stringify(attempt));
  return attempt;
}
