import { requestJson } from "../api/client.ts";
import { bindSignOutButton, clearSignedOutFlag } from "../classroom/account/sign-out.ts";
import { bindSubmitHandler } from "../controls/form-submit.ts";
import { queryRequired } from "../lib/dom.ts";
import { initPage } from "../shell/page.ts";

initPage();
const form = queryRequired(document, ".auth-form", HTMLFormElement);
const signOutButton = form.querySelector<HTMLElement>("#sign-out");
if (signOutButton)
  bindSignOutButton(signOutButton, queryRequired(form, ".error-message"), () => location.reload());
else
  bindSubmitHandler(form, async ({ key }) => {
    await requestJson("POST", "/session", { key });
    clearSignedOutFlag();
    location.reload();
  });
