import { requestJson } from "../api/client.ts";
import type { Timeline } from "../api/types.ts";
import { getHiddenNamesFromUrl } from "../controls/visibility.ts";
import { createElement, queryRequired } from "../lib/dom.ts";
import { copyToClipboard } from "../lib/download.ts";
import { t } from "../lib/i18n.ts";
import type { Actions } from "../run/actions.ts";
import { buildReplayLink } from "../run/replay.ts";
import type { Store } from "../state/store.ts";

const LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"];

/** Shows a copyable link to the run's current step. */
export function mountShare(root: HTMLElement, store: Store, actions: Actions) {
  const popover = queryRequired(root, "[popover]");
  const linkInput = queryRequired(root, "input", HTMLInputElement);
  const summary = queryRequired(root, ".summary");
  const statusElement = queryRequired(root, "[role=status]");
  const copyButton = queryRequired(root, ".copy", HTMLButtonElement);
  const { origin, hostname } = new URL(root.dataset.publicUrl || location.href);
  queryRequired(root, ".local").hidden = !LOOPBACK_HOSTS.includes(hostname);

  const embedCheckbox = queryRequired(root, "[name=embed]", HTMLInputElement);
  const checkboxList = queryRequired(root, ".hideable div");
  const hiddenNames = new Set(getHiddenNamesFromUrl());

  function renderLink() {
    const run = store.get("run");
    const query = [
      embedCheckbox.checked && "embed",
      hiddenNames.size && `hide=${[...hiddenNames].map(encodeURIComponent)}`,
    ];
    const search = query.filter(Boolean).join("&").replace(/^./, "?$&");
    const src = `${origin}${location.pathname}${search}#${buildReplayLink(run, store.get("setup").timeline)}`;
    const template = createElement("template");
    template.content.append(createElement("iframe", { src, title: "glassnet", width: 1200, height: 700 }));
    const text = embedCheckbox.checked ? template.innerHTML : src;
    if (text === linkInput.value) return;
    linkInput.value = text;
    summary.textContent = store.get("timeLabels").describeLink(run.epoch);
    statusElement.textContent = "";
  }

  function createHideCheckbox([name, label]: [string, string]) {
    const onchange = () => {
      if (!hiddenNames.delete(name)) hiddenNames.add(name);
      renderLink();
    };
    return createElement(
      "label",
      {},
      createElement("input", { type: "checkbox", checked: hiddenNames.has(name), onchange }),
      label,
    );
  }

  let unsubscribe: (() => void) | undefined;
  popover.ontoggle = ({ newState }) => {
    unsubscribe?.();
    if (newState !== "open") return;
    // Only a paused run has a fixed step and an exact loss to put in the link.
    if (store.get("run")?.state === "playing") actions.pause();
    statusElement.textContent = "";
    checkboxList.replaceChildren(...Array.from(getHideableControlLabels(), createHideCheckbox));
    unsubscribe = store.watch(["run", "setup"], renderLink);
    showAccessNote(queryRequired(root, ".access-note"), store.get("setup")?.timeline);
  };
  embedCheckbox.onchange = renderLink;
  linkInput.onfocus = () => linkInput.select();
  copyButton.onclick = async () => {
    statusElement.textContent = await copyToClipboard(linkInput);
  };
}

/** Returns each hideable control's label, keyed by its name in the `hide` query parameter. */
function getHideableControlLabels() {
  const partLabels = {
    "data.name": t("Data"),
    layers: t("Layers"),
    compare: t("Compare"),
    timeline: t("Timeline"),
  };
  const labelsByName = new Map(
    Object.entries(partLabels).filter(([name]) => document.querySelector(`[data-control="${name}"]`)),
  );
  for (const label of document.querySelectorAll(".panel .field[data-control]:not([popover] *) > label"))
    labelsByName.set(String(label.parentElement?.dataset.control), label.textContent);
  return labelsByName;
}

/**
 * Shows who can open the link. A link contains only an uploaded dataset's id, so the recipient needs access
 * to that dataset.
 */
async function showAccessNote(note: HTMLElement, timeline?: Timeline) {
  const uploadIds = new Set();
  JSON.stringify(timeline, (_key, value) => {
    if (value?.name === "upload") uploadIds.add(value.id);
    return value;
  });
  note.hidden = !uploadIds.size;
  const datasets = await Promise.all(
    [...uploadIds].map((id) => requestJson("GET", `/datasets/${id}`).catch(() => null)),
  );
  note.textContent = datasets
    .filter((dataset) => dataset !== null)
    .map(describeAccess)
    .join(" ");
}

function describeAccess({ name, is_own, rooms }: { name: string; is_own: boolean; rooms: string[] }) {
  if (!is_own)
    return t("It uses your teacher's table “{name}”, so only those with access to that table can open it.", {
      name,
    });
  if (rooms.length)
    return t("It uses the table “{name}”, so only you and the rooms that have it can open it.", { name });
  return t("It uses your table “{name}”, which is private, so only you can open it.", { name });
}
