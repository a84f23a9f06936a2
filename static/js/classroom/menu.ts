/** The classroom menu in every lab's header, for students and the teacher. */

import { runWithErrorDisplay } from "../controls/form-submit.ts";
import { queryRequired } from "../lib/dom.ts";
import { getCurrentLink } from "../run/restore.ts";
import { mountOwnCard } from "./account/own-card.ts";
import { mountExperiments } from "./experiments.ts";
import { mountStudentAssignments } from "./student/assignment-list.ts";

const root = queryRequired(document, "#classroom-menu");
const errorElement = queryRequired(root, ".error-message");
const { person: userId = "", room: roomId } = root.dataset;
const refreshCallbacks = [mountExperiments(queryRequired(root, "#experiments"), errorElement)];

root.ontoggle = ({ newState }) => {
  if (newState === "open")
    runWithErrorDisplay(() => Promise.all(refreshCallbacks.map((refresh) => refresh())), errorElement);
};

if (!roomId) {
  const assignButton = queryRequired(root, "#assign");
  // Only runs can be graded, and every run has a Share button.
  assignButton.hidden = !document.querySelector("#share");
  assignButton.onclick = () => {
    const sourceUrl = `${location.origin}${location.pathname}#${getCurrentLink()}`;
    location.assign(`/teach#${new URLSearchParams({ from: sourceUrl })}`);
  };
} else if (window === top) {
  mountOwnCard(userId);
  const refresh = mountStudentAssignments(queryRequired(root, "#my-assignments"), userId, roomId);
  refreshCallbacks.push(refresh);
  runWithErrorDisplay(refresh, errorElement);
  addEventListener("roomchange", () => runWithErrorDisplay(refresh, errorElement));
}
