/** Response types of the classroom API; see docs/classroom-api.md. */

import type { Method, RequestBody, ResponseBody, ResponseItem } from "../api/routes.ts";

export type Room = ResponseItem<"GET", "/rooms">;
export type Student = Room["students"][number];
export type Assignment = ResponseBody<"GET", "/assignments/{id}">;
export type CourseworkItem = ResponseBody<
  "GET",
  "/rooms/{id}/students/{student}/coursework"
>["items"][number];
export type AssignmentOutline = CourseworkItem["assignment"];
export type Result = CourseworkItem["result"];
export type AssignmentResults = ResponseBody<"GET", "/assignments/{id}/results">;
export type StudentWork = ResponseBody<"GET", "/assignments/{id}/students/{student}">;
export type Goal = NonNullable<Assignment["goal"]>;
export type Submission = ResponseItem<"GET", "/assignments/{id}/submissions">;
export type LeaderboardEntry = ResponseItem<"GET", "/assignments/{id}/leaderboard">;

/** Actions of the teacher's page. */
export type TeacherController = {
  /** Sends a request, then refreshes the store. Throws on an error response. */
  sendRequest<M extends Method, const Path extends string>(
    method: M,
    path: Path,
    body?: RequestBody<M, Path>,
  ): Promise<ResponseBody<M, Path>>;
  /** Sends a request and refreshes the store, but shows an error as a notification instead of throwing. */
  trySendRequest<M extends Method, const Path extends string>(
    method: M,
    path: Path,
    body?: RequestBody<M, Path>,
  ): Promise<ResponseBody<M, Path> | undefined>;
  select(selection: { roomId?: string; assignmentId?: string }): Promise<unknown>;
};
