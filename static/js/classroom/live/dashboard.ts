import type { Frame } from "../../api/types.ts";
import { isPlaygroundLink } from "../../features/custom-data/tf-playground-import.ts";
import { loadLabModules } from "../../features/lab-modules.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createFatalErrorHandler } from "../../shell/page.ts";
import { createStore } from "../../state/store.ts";
import { decodeFragment } from "../../state/url-codec.ts";
import type { ClassroomState, ClassroomStore } from "../state.ts";
import type { RoomSocket } from "./room-socket.ts";
import { openRoomSocket } from "./room-socket.ts";
import { createRunPreview } from "./run-preview.ts";
import { STATUS_LABELS, StudentTile } from "./student-tile.ts";
import { mountTeacherControls } from "./teacher-controls.ts";
import { listThumbnailVisualizationTypes } from "./thumbnails.ts";

const COMPACT_TILE_THRESHOLD = 40; // Above this student count, tiles are compact.
const DRAW_BUDGET_MS = 8; // Maximum drawing time between two animation frames.

/** Live dashboard with one tile per student of the store's `room`. */
export function mountDashboard(root: HTMLElement, pageStore: ClassroomStore) {
  const store = createStore<ClassroomState>();
  const grid = queryRequired(root, ".student-tiles");
  const tiles: Map<string, StudentTile> = new Map();
  /** Tiles with updates that have not been drawn yet. */
  const staleTiles: Set<StudentTile> = new Set();
  let socket: RoomSocket | undefined;
  let roomId = "";

  const modulesLoaded = loadLabModules().then(() => true, createFatalErrorHandler(pageStore));

  async function requestFrame() {
    const requestingSocket = socket; // The teacher can select another room while the modules load.
    if (await modulesLoaded)
      requestingSocket?.send({ type: "look", pictures: listThumbnailVisualizationTypes() });
  }
  const removeTile = (id: string) => {
    tiles.get(id)?.element.remove();
    tiles.delete(id);
  };

  /** Requests the next frame only after drawing, so a slow or hidden page applies backpressure. */
  async function onFrame({ visualizations, gone: removedIds }: Frame) {
    removedIds.forEach(removeTile);
    for (const [id, update] of Object.entries(visualizations)) {
      const tile = tiles.get(id) ?? addTile(id, update.info.seat);
      isolateErrors(() => {
        tile.update(update);
        tile.renderText(store.get("areNamesHidden"));
      });
      staleTiles.add(tile);
    }
    store.set({ tiles: new Map(tiles) });
    await store.waitForRender();
    await drawStaleTiles();
    requestFrame();
  }

  function addTile(id: string, seatNumber: number) {
    const tile = new StudentTile();
    const nextElement = [...grid.children].find(
      (element) => Number(element.getAttribute("value")) > seatNumber,
    );
    tile.element.value = String(seatNumber);
    tile.element.onclick = () => tile.metadata.run && store.set({ enlargedStudentId: id });
    grid.insertBefore(tile.element, nextElement ?? null);
    tiles.set(id, tile);
    return tile;
  }

  /**
   * Draws the stale tiles in or just below the viewport, yielding every DRAW_BUDGET_MS. The other tiles stay
   * stale.
   */
  async function drawStaleTiles() {
    const visibleTiles = [...staleTiles].filter(({ element }) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < 1.5 * innerHeight && !store.get("enlargedStudentId");
    });
    let startTime = performance.now();
    for (const tile of visibleTiles) {
      staleTiles.delete(tile);
      isolateErrors(() => tile.draw());
      if (performance.now() < startTime + DRAW_BUDGET_MS) continue;
      await store.waitForRender();
      startTime = performance.now();
    }
  }

  pageStore.watch(["room"], (room) => {
    if ((room?.id ?? "") === roomId) return;
    roomId = room?.id ?? "";
    socket?.close();
    const onOpen = () => {
      [...tiles.keys()].forEach(removeTile);
      staleTiles.clear();
      requestFrame();
    };
    socket = room ? openRoomSocket(room.id, store, { onOpen, onFrame }) : undefined;
  });
  pageStore.watch(["theme"], () => {
    for (const tile of tiles.values()) staleTiles.add(tile);
  });
  store.watch(["areNamesHidden"], (hideNames) => {
    for (const tile of tiles.values()) tile.renderText(hideNames);
  });
  store.watch(["tiles"], () => grid.classList.toggle("compact", tiles.size > COMPACT_TILE_THRESHOLD));

  mountTeacherControls(root, store, (message) => socket?.send(message));
  mountLinkForm(queryRequired(root, "form.link-form", HTMLFormElement), store, pageStore, (message) =>
    socket?.send(message),
  );
  mountFilters(root, store);
  mountEnlargedView(queryRequired(root, "#student-run", HTMLDialogElement), store);
}

/** An error in one tile, whose data may come from a student's browser, must not stop the dashboard. */
function isolateErrors(updateTile: () => void) {
  try {
    updateTile();
  } catch (error) {
    reportError(error);
  }
}

/** Mounts the status filter buttons, which show student counts, and the toggle that hides names. */
function mountFilters(root: HTMLElement, store: ClassroomStore) {
  const hideNamesButton = queryRequired(root, "[name=hide-names]");
  const buttons = Object.keys(STATUS_LABELS).map((value) =>
    createElement("button", {
      type: "button",
      class: "chip",
      value,
      "data-tip": queryRequired(root, ".status-filters").dataset[value],
      onclick: () => store.set({ statusFilter: store.get("statusFilter") === value ? "" : value }),
    }),
  );
  queryRequired(root, ".status-filters").append(...buttons);
  hideNamesButton.onclick = () => store.set({ areNamesHidden: !store.get("areNamesHidden") });
  store.set({ statusFilter: "", areNamesHidden: sessionStorage.getItem("nameless") === "true" });

  store.watch(["areNamesHidden"], (hideNames) => {
    sessionStorage.setItem("nameless", String(hideNames));
    hideNamesButton.ariaPressed = String(hideNames);
    document.body.classList.toggle("names-hidden", hideNames);
  });
  store.watch(["tiles", "statusFilter"], (tiles: Map<string, StudentTile>, statusFilter) => {
    const allTiles = [...tiles.values()];
    for (const { element, metadata } of allTiles)
      element.hidden = Boolean(statusFilter) && metadata.status !== statusFilter;
    for (const button of buttons) {
      const count = allTiles.filter(({ metadata }) => metadata.status === button.value).length;
      setText(button, `${STATUS_LABELS[button.value]} ${count}`);
      button.ariaPressed = String(button.value === statusFilter);
      button.classList.toggle("is-empty", !count);
    }
  });
}

function mountLinkForm(
  form: HTMLFormElement,
  store: ClassroomStore,
  pageStore: ClassroomStore,
  send: (message: object) => void,
) {
  const linkInput = queryRequired(form, "input", HTMLInputElement);
  function isOwnServer(link: string) {
    const { host } = URL.parse(link.trim().replace(/^(?![/]|\w+:[/][/])/, "//"), location.href) ?? {};
    return [location.href, requireValue(pageStore.get("room")).join_url].some(
      (serverUrl) => serverUrl && new URL(serverUrl).host === host,
    );
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    // Send only the path and fragment, because students may reach this server under another host name.
    const [, path = "", hash = ""] =
      linkInput.value.match(/^\s*(?:\w+:\/\/)?[^/#\s]*(\/[^?#]*)[^#]*(#.*)?/) ?? [];
    if (!path || !(isOwnServer(linkInput.value) || isConfigFragment(hash.trim())))
      return store.set({ errorMessage: t("Paste the address of a lab, or the link from its Share button.") });
    send({ type: "send", address: path + hash.trim(), title: t("A configuration") });
    form.reset();
  };
}

/** Enlarged view of one student's lab. It follows the student's active run. */
function mountEnlargedView(dialog: HTMLDialogElement, store: ClassroomStore) {
  const showPreview = createRunPreview(queryRequired(dialog, ".run-frame"));
  dialog.onclose = () => store.set({ enlargedStudentId: null });
  store.watch(["enlargedStudentId", "tiles", "areNamesHidden"], (id, tiles, hideNames) => {
    const tile = id === null ? undefined : tiles.get(id);
    const { run: runId, lab: labPath = "/", title = "" } = tile?.metadata ?? {};
    showPreview(runId ? { run: runId, lab: labPath } : null);
    if (!tile) return dialog.close();
    setText(queryRequired(dialog, "h2"), tile.getDisplayName(hideNames));
    setText(
      queryRequired(dialog, "header p"),
      runId ? title : t("This student is not training anything right now."),
    );
    if (!dialog.open) dialog.showModal();
  });
}

/** Whether `hash`, including its leading "#", is a configuration that a lab can parse. */
function isConfigFragment(hash: string) {
  try {
    return isPlaygroundLink(hash) || Object.keys(decodeFragment(hash.slice(1))).length > 0;
  } catch {
    return false;
  }
}
