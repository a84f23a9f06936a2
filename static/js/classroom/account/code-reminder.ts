/** Whether a student has confirmed that they have their sign-in code, stored in localStorage. */

export const isCodeSaved = (studentId: string) => localStorage.getItem(`code-saved ${studentId}`) !== null;

export function markCodeSaved(studentId: string) {
  try {
    localStorage.setItem(`code-saved ${studentId}`, "");
  } catch {
    // The storage is full, so the reminder appears again on the next page.
  }
}
