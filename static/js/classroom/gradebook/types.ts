import type { ResponseBody, ResponseItem } from "../../api/routes.ts";

export type Gradebook = ResponseBody<"GET", "/rooms/{id}/gradebook">;
export type GradebookColumn = Gradebook["assignments"][number];
export type GradebookRow = Gradebook["students"][number];
export type GradebookCell = GradebookRow["cells"][number];
export type CellFlag = Exclude<keyof GradebookCell, "points">;
export type LessonReport = ResponseItem<"GET", "/rooms/{id}/lessons">;
