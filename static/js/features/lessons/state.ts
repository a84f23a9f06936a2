import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";
import type { Attempt } from "./attempt.ts";
import type { LessonProgress } from "./browser-progress.ts";

export type LessonState = SharedState & {
  attempt: Attempt;
  progress: LessonProgress;
  preset: string | null;
  visiblePane: string;
};
export type LessonStore = Store<LessonState>;
