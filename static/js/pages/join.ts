import { ClientError, requestJson } from "../api/client.ts";
import { markCodeSaved } from "../classroom/account/code-reminder.ts";
import {
  bindSignOutButton,
  clearSignedOutFlag,
  clearUserStorage,
  isSignedOut,
} from "../classroom/account/sign-out.ts";
import { bindSubmitHandler } from "../controls/form-submit.ts";
import { markOwnerUnknown } from "../features/lessons/browser-progress.ts";
import { createElement, queryRequired } from "../lib/dom.ts";
import { initPage } from "../shell/page.ts";

const SIGN_IN_LINK_PREFIX = /^.*#sign-in=/;

const query = new URLSearchParams(location.search);
const root = queryRequired(document, ".auth-form");
const linkedCode = popCodeFromUrl();

/** Returns the code of a sign-in link, and removes it from the address bar and the tab's history entry. */
function popCodeFromUrl() {
  if (!SIGN_IN_LINK_PREFIX.test(location.hash)) return null;
  const code = location.hash.replace(SIGN_IN_LINK_PREFIX, "");
  history.replaceState(null, "", location.pathname + location.search);
  return code;
}

/** Returns the `next` URL if it is same-origin, otherwise "/". A share link's fragment is preserved. */
function getRedirectUrl() {
  const url = createElement("a", { href: query.get("next") ?? "/" });
  return url.origin === location.origin ? `${url.origin}${url.pathname}${url.search}${location.hash}` : "/";
}

/** @param codeOrLink a sign-in code, or a pasted sign-in link */
async function signIn(codeOrLink: string) {
  const { id } = await requestJson("POST", "/join", {
    sign_in_code: codeOrLink.replace(SIGN_IN_LINK_PREFIX, ""),
  });
  if (id) markCodeSaved(id);
  enterRoom();
}

function enterRoom() {
  clearSignedOutFlag();
  location.replace(getRedirectUrl());
}

function mountForms(roomCodeForm: HTMLFormElement, signInForm: HTMLFormElement) {
  markOwnerUnknown();
  const [codeInput, nameInput] = roomCodeForm.querySelectorAll("input");
  codeInput.value ||= query.get("code") ?? "";
  (codeInput.value ? nameInput : codeInput).focus();
  bindSubmitHandler(roomCodeForm, async (fields) => {
    await requestJson("POST", "/join", { code: fields.code, name: fields.student });
    enterRoom();
  });
  bindSubmitHandler(signInForm, (fields) => signIn(fields.sign_in_code));
  if (linkedCode) {
    const input = queryRequired(signInForm, "input", HTMLInputElement);
    input.value = linkedCode;
    input.focus();
    signInForm.requestSubmit();
  }
  if (query.has("signed-out") && isSignedOut()) {
    clearUserStorage();
    queryRequired(root, "#signed-out").hidden = false;
    history.replaceState(null, "", location.pathname);
  }
}

function mountSignedInView(signOutButton: HTMLElement) {
  bindSignOutButton(signOutButton, queryRequired(root, ".error-message"), () => {
    if (linkedCode) history.replaceState(null, "", `#sign-in=${linkedCode}`);
    location.reload();
  });
  // The server accepts the link only if it belongs to the student who is signed in.
  if (linkedCode)
    signIn(linkedCode).catch((error) => {
      if (!(error instanceof ClientError)) throw error;
    });
}

initPage();
// Opening a sign-in link in a tab that shows this page changes only the fragment.
addEventListener("hashchange", () => location.reload());
root
  .querySelector("#new-tab-link")
  ?.setAttribute("href", getRedirectUrl().replace(/([?&])embed=?(&|(?=#)|$)/, "$1"));
root.querySelector("#continue-link")?.setAttribute("href", getRedirectUrl());

const [roomCodeForm, signInForm] = root.querySelectorAll("form");
const signOutButton = root.querySelector<HTMLElement>("#sign-out");
if (signInForm) mountForms(roomCodeForm, signInForm);
if (signOutButton) mountSignedInView(signOutButton);
