import { getErrorMessage, requestJson } from "../../api/client.ts";
import { runWithErrorDisplay } from "../../controls/form-submit.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { isCodeSaved, markCodeSaved } from "./code-reminder.ts";
import { SIGNED_OUT_URL, signOutStudent } from "./sign-out.ts";

/** A student's sign-in code, the reminder to save it, and the sign-out buttons. */
export function mountOwnCard(studentId: string) {
  const dialog = queryRequired(document, "#own-card", HTMLDialogElement);
  const reminder = queryRequired(document, "#code-reminder");
  const errorElement = queryRequired(dialog, ".error-message");
  const linkInput = queryRequired(dialog, "input", HTMLInputElement);

  async function loadCard() {
    const card = await requestJson("GET", "/me/card");
    for (const root of [dialog, reminder]) setText(queryRequired(root, ".sign-in-code"), card.sign_in_code);
    Object.assign(queryRequired(dialog, "img"), { src: card.qr_code, hidden: false });
    linkInput.value = card.url;
    return card;
  }

  async function signOut() {
    const card = await loadCard().catch(() => undefined);
    try {
      if (await signOutStudent(t("Sign out of this browser?"), card?.sign_in_code))
        location.replace(SIGNED_OUT_URL);
    } catch (error) {
      errorElement.textContent = `${t("You are still signed in.")} ${getErrorMessage(error)}`;
      dialog.showModal();
    }
  }

  function showCard() {
    dialog.showModal();
    runWithErrorDisplay(loadCard, errorElement);
  }

  linkInput.onfocus = () => linkInput.select();
  for (const button of document.querySelectorAll("[data-show-card]"))
    button.addEventListener("click", showCard);
  for (const button of document.querySelectorAll("[data-sign-out]"))
    button.addEventListener("click", signOut);
  queryRequired(reminder, "[name=dismiss]").onclick = () => {
    reminder.hidden = true;
    markCodeSaved(studentId);
  };
  reminder.hidden = isCodeSaved(studentId);
  if (!reminder.hidden) runWithErrorDisplay(loadCard, errorElement);
}
