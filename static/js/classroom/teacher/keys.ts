/** Lists of revocable keys: the server's API keys, and a room's teaching assistants. */

import { bindSubmitHandler, createRemoveButton, requestConfirmation } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { TeacherController } from "../types.ts";

type KeyHolder = { id: string; name: string };

export function mountApiKeys(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const { render } = createKeyList(
    root,
    controller,
    () => "/keys",
    t("Whatever uses this key stops working."),
  );
  store.watch(["keys"], render);
}

export function mountAssistants(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const { render, hideIssuedKey } = createKeyList(
    root,
    controller,
    () => `/rooms/${requireValue(store.get("room")).id}/assistants`,
    t(
      "They are signed out on every device, and their own uploads are deleted. The marks that they gave are kept.",
    ),
  );
  let roomId: string | undefined;
  store.watch(["assistants"], render);
  store.watch(["room"], (room) => {
    if (room?.id !== roomId) hideIssuedKey();
    roomId = room?.id;
  });
}

function createKeyList(
  root: HTMLElement,
  controller: TeacherController,
  getPath: () => "/keys" | `/rooms/${string}/assistants`,
  revocationWarning: string,
) {
  const form = queryRequired(root, "form", HTMLFormElement);
  const newKeyPanel = queryRequired(root, ".issued");
  const keyInput = queryRequired(newKeyPanel, "input", HTMLInputElement);

  async function issueKey({ holder }: Record<string, string>) {
    // Both routes have the same request and response types.
    keyInput.value = (await controller.sendRequest("POST", getPath() as "/keys", { name: holder })).key;
    form.reset();
    newKeyPanel.hidden = false;
    keyInput.select();
  }

  function hideIssuedKey() {
    newKeyPanel.hidden = true;
    keyInput.value = "";
  }

  function createRow({ id, name }: KeyHolder) {
    async function revokeKey() {
      const keyPath = `${getPath()}/${id}`;
      if (!(await requestConfirmation(t("Revoke {name}?", { name }), revocationWarning, t("Revoke")))) return;
      hideIssuedKey();
      controller.trySendRequest("DELETE", keyPath);
    }
    return createElement(
      "li",
      {},
      createElement("span", { class: "row-title" }, name),
      createRemoveButton(t("Revoke {name}", { name }), revokeKey),
    );
  }

  bindSubmitHandler(form, issueKey, queryRequired(root, ".error-message"));
  return {
    hideIssuedKey,
    render: (holders: KeyHolder[]) => queryRequired(root, "ul").replaceChildren(...holders.map(createRow)),
  };
}
