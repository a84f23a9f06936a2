/** Signing out of a shared computer. */

import { requestJson } from "../../api/client.ts";
import { requestConfirmation, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { t } from "../../lib/i18n.ts";

/** The user's tabs write their state to storage as they unload, so this page clears the storage again. */
export const SIGNED_OUT_URL = "/join?signed-out";
const SIGNED_OUT_KEY = "signed-out";
const RETAINED_KEYS = ["theme", SIGNED_OUT_KEY];

/** Whether a student signed out of this browser, and nobody has signed in since. */
export const isSignedOut = () => localStorage.getItem(SIGNED_OUT_KEY) !== null;

export const clearSignedOutFlag = () => localStorage.removeItem(SIGNED_OUT_KEY);

export function clearUserStorage() {
  sessionStorage.clear();
  for (const key of Object.keys(localStorage)) if (!RETAINED_KEYS.includes(key)) localStorage.removeItem(key);
}

/**
 * Asks for confirmation, revokes this browser's session and clears its storage. Returns false if cancelled.
 * @param signInCode shown as a reminder
 */
export async function signOutStudent(question: string, signInCode?: string) {
  const warning = [
    t(
      "Submissions and saved experiments stay on the server. Unsubmitted runs are deleted from this browser.",
    ),
    signInCode
      ? t("To sign in again, you need your sign-in code: {code}", { code: signInCode.replaceAll("-", "‑") })
      : t("Signing in again needs the personal sign-in code, which the teacher can look up."),
  ];
  if (!(await requestConfirmation(question, warning.join("\n\n"), t("Sign out")))) return false;
  // Other tabs read the flag as soon as the server closes their sockets, which precedes the response.
  try {
    localStorage.setItem(SIGNED_OUT_KEY, "");
  } catch {
    clearUserStorage(); // The storage is full.
    localStorage.setItem(SIGNED_OUT_KEY, "");
  }
  await requestJson("DELETE", "/session");
  clearUserStorage();
  return true;
}

/** Binds the sign-out button that a sign-in page shows while someone is signed in. */
export function bindSignOutButton(
  button: HTMLElement,
  errorElement: HTMLElement,
  onSignedOut: () => unknown,
) {
  const name = button.dataset.student;
  button.onclick = () =>
    runWithErrorDisplay(async () => {
      if (!name) await requestJson("DELETE", "/session");
      else if (!(await signOutStudent(t("Sign out {name}?", { name })))) return;
      await onSignedOut();
    }, errorElement);
}
