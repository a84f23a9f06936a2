import { requestJson } from "../../api/client.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { Directives } from "./room-socket.ts";

/** Controls with which the teacher sends directives from any page. */
export function mountTeacherControls(
  root: HTMLElement,
  store: ClassroomStore,
  send: (message: object) => void,
) {
  const [pauseButton, stopBroadcastButton, withdrawButton] = ["pause", "stop-broadcast", "withdraw"].map(
    (name) => queryRequired(root, `[name=${name}]`),
  );
  const lessonSelect = queryRequired(root, "[name=lesson]", HTMLSelectElement);
  const sentNotice = queryRequired(root, ".sent");

  pauseButton.onclick = () => send({ type: "pause", on: !requireValue(store.get("directives")).paused });
  stopBroadcastButton.onclick = () => send({ type: "lead", on: false });
  withdrawButton.onclick = () => send({ type: "send", address: null });
  queryRequired(root, "form.lesson").onsubmit = (event) => {
    event.preventDefault();
    send({
      type: "send",
      address: `/lessons/${lessonSelect.value}`,
      title: lessonSelect.selectedOptions[0].text,
    });
  };
  requestJson("GET", "/lessons").then((lessons: { id: string; title: string }[]) =>
    lessonSelect.append(...lessons.map(({ id, title }) => createElement("option", { value: id }, title))),
  );

  store.watch(["errorMessage"], (errorMessage) =>
    setText(queryRequired(root, ".error-message"), errorMessage),
  );
  store.watch(["directives"], (directives: Directives | null) => {
    queryRequired(root, "fieldset", HTMLFieldSetElement).disabled = !directives;
    store.set({ errorMessage: directives ? "" : t("Reconnecting to the server…") });
    pauseButton.classList.toggle("main", Boolean(directives?.paused));
    setText(pauseButton, directives?.paused ? t("Resume the class") : t("Pause everyone"));
    stopBroadcastButton.hidden = !directives?.follow && !directives?.leading;
    sentNotice.hidden = !directives?.sent;
    setText(queryRequired(sentNotice, "span"), t("Sent: {title}", directives?.sent ?? {}));
  });
}
