import { mountDashboard } from "../classroom/live/dashboard.ts";
import type { ClassroomState } from "../classroom/state.ts";
import { mountAssignmentForm } from "../classroom/teacher/assignment-form.ts";
import { createTeacherController } from "../classroom/teacher/controller.ts";
import { mountGradebook } from "../classroom/teacher/gradebook.ts";
import { mountJoinCode } from "../classroom/teacher/join-code.ts";
import { mountApiKeys, mountAssistants } from "../classroom/teacher/keys.ts";
import { mountRoomCopy } from "../classroom/teacher/room-copy.ts";
import { mountRoomControls, mountRoomCreation } from "../classroom/teacher/rooms.ts";
import { mountRoster } from "../classroom/teacher/roster.ts";
import { mountRosterImport } from "../classroom/teacher/roster-import.ts";
import { mountServerStatus } from "../classroom/teacher/server-status.ts";
import { mountAssignmentList, mountSubmissions } from "../classroom/teacher/submissions.ts";
import { mountTabs } from "../classroom/teacher/tabs.ts";
import { mountNotifications } from "../panels/notifications.ts";
import { initPage, mountViews } from "../shell/page.ts";

const store = initPage<ClassroomState>();
const controller = createTeacherController(store);
const views = {
  notices: mountNotifications,
  "teacher-tabs": mountTabs,
  rooms: mountRoomCreation,
  room: mountRoomControls,
  roster: mountRoster,
  "roster-import": mountRosterImport,
  assistants: mountAssistants,
  dashboard: mountDashboard,
  "join-code": mountJoinCode,
  "assignment-list": mountAssignmentList,
  marking: mountSubmissions,
  "assignment-form": mountAssignmentForm,
  "room-copy": mountRoomCopy,
  gradebook: mountGradebook,
  server: mountServerStatus,
  keys: mountApiKeys,
};

mountViews(views, store, controller);
