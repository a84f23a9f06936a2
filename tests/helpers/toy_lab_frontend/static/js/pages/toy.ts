import { addComparisons } from "../features/compare/lazy-loader.ts";
import type { ToyState } from "../labs/toy/panels.ts";
import { mountPosition, mountSettings } from "../labs/toy/panels.ts";
import { queryRequired } from "../lib/dom.ts";
import { initLab } from "../shell/lab.ts";

const lab = initLab<ToyState>({
  kind: "toy",
  completeSpec: (fields) => ({ step_size: 0.25, ...fields, kind: "toy" }),
  visualizations: ["toy_position"],
  views: { position: mountPosition, settings: mountSettings },
});
await addComparisons(lab, queryRequired(document, ".toy"));
