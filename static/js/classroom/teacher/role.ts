import { queryRequired } from "../../lib/dom.ts";

/** The role for which the server rendered the teacher's page. */
export const pageRole = queryRequired(document, "#rooms").dataset.role;

/** False for an assistant, whose page hides every element that has the `data-teacher-only` attribute. */
export const isTeacher = pageRole === "teacher";
