import { ClientError, getErrorMessage, requestJson } from "../../api/client.ts";
import { loadLabCatalog } from "../../api/lab-catalog.ts";
import type { Method, RequestBody } from "../../api/routes.ts";
import { createTaskQueue } from "../../lib/async.ts";
import { isJsonEqual } from "../../state/url-codec.ts";
import type { ClassroomStore } from "../state.ts";
import type { Assignment, TeacherController } from "../types.ts";
import { isTeacher, pageRole } from "./role.ts";

const POLL_INTERVAL_MS = 2000;

/**
 * Synchronizes the teacher's store with the server: rooms, assignments, submissions, the leaderboard, API
 * keys and server load. `room` and `assignment` are `null` when none exists.
 * Assignments are fetched only while their `tab` is active, because a class produces many submissions.
 */
export function createTeacherController(store: ClassroomStore): TeacherController {
  const selection = { roomId: localStorage.getItem("room"), assignmentId: "" };
  /** Serializes requests, so that none refers to a resource that has just been deleted. */
  const enqueueTask = createTaskQueue();

  async function refresh() {
    if ((await requestJson("GET", "/me")).role !== pageRole) return location.reload();
    await loadLabCatalog();
    const [rooms, keys, load] = await Promise.all([
      requestJson("GET", "/rooms"),
      isTeacher ? requestJson("GET", "/keys") : undefined,
      isTeacher ? requestJson("GET", "/load") : undefined,
    ]);
    const room = rooms.find(({ id }) => id === selection.roomId) ?? rooms[0] ?? null;
    const assistants =
      room && isTeacher && store.get("tab") === "students"
        ? await requestJson("GET", `/rooms/${room.id}/assistants`)
        : [];
    const assignments: Assignment[] =
      room && store.get("tab") === "assignments"
        ? await requestJson("GET", `/rooms/${room.id}/assignments`)
        : [];
    const assignment =
      assignments.find(({ id }) => id === selection.assignmentId) ?? assignments.at(-1) ?? null;
    const [results, leaderboard] = await Promise.all([
      assignment && requestJson("GET", `/assignments/${assignment.id}/results`),
      assignment ? requestJson("GET", `/assignments/${assignment.id}/leaderboard`) : [],
    ]);

    const updates = {
      rooms,
      room,
      assignments,
      assignment,
      results,
      standings: leaderboard,
      keys,
      assistants,
      load,
    };
    // Skip unchanged values, because rendering them again would lose the focus.
    for (const key of Object.keys(updates) as (keyof typeof updates)[]) {
      if (!isJsonEqual(updates[key], store.get(key))) store.set({ [key]: updates[key] });
    }
    store.set({ connection: "live" });
  }

  function showError(error: unknown): undefined {
    store.set({ error: { text: getErrorMessage(error) } });
  }

  async function poll() {
    await enqueueTask(refresh).catch((error) => {
      if (!(error instanceof ClientError)) store.set({ connection: "lost" });
    });
    await store.waitForRender(); // Blocks while the tab is hidden.
    setTimeout(poll, POLL_INTERVAL_MS);
  }

  function sendRequest<M extends Method, const Path extends string>(
    method: M,
    path: Path,
    body?: RequestBody<M, Path>,
  ) {
    return enqueueTask(async () => {
      const response = await requestJson(method, path, body);
      await refresh();
      return response;
    });
  }

  poll();
  return {
    sendRequest,
    trySendRequest: (method, path, body) => sendRequest(method, path, body).catch(showError),
    select(changes) {
      Object.assign(selection, changes);
      if (changes.roomId) localStorage.setItem("room", changes.roomId);
      return enqueueTask(refresh).catch(showError);
    },
  };
}
