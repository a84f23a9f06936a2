/** Starts the live classroom features on every student and teacher page. */

import { queryRequired } from "../../lib/dom.ts";
import { trackActivity } from "./presence.ts";
import { mountStudentClient } from "./student.ts";
import { mountTeacherClient } from "./teacher.ts";

const root = queryRequired(document, "#class");
const { person: userId = "", room: roomId } = root.dataset;

trackActivity();
if (window === top) roomId ? mountStudentClient(root, userId, roomId) : mountTeacherClient(root);
