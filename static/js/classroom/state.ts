import type { ResponseBody } from "../api/routes.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import type { PageLocation } from "./live/presence.ts";
import type { Directives } from "./live/room-socket.ts";
import type { StudentTile } from "./live/student-tile.ts";
import type { Assignment, AssignmentResults, CourseworkItem, LeaderboardEntry, Room } from "./types.ts";

export type ClassroomState = SharedState & {
  rooms: Room[];
  room: Room | null;
  assignments: Assignment[];
  assignment: Assignment | null;
  results: AssignmentResults | null;
  /** The assignment that the teacher's form is editing. */
  editedAssignment: Assignment | null;
  standings: LeaderboardEntry[];
  coursework: CourseworkItem[];
  serverTime: number;
  keys: ResponseBody<"GET", "/keys">;
  assistants: ResponseBody<"GET", "/rooms/{id}/assistants">;
  load: ResponseBody<"GET", "/load">;
  tab: string;
  isJoinCodeOpen: boolean;
  directives: Directives | null;
  errorMessage: string;
  savedLocations: PageLocation[];
  tiles: Map<string, StudentTile>;
  enlargedStudentId: string | null;
  statusFilter: string;
  areNamesHidden: boolean;
};
export type ClassroomStore = Store<ClassroomState>;
