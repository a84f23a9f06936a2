import { addComparisons } from "../../features/compare/lazy-loader.ts";
import { mountArchitectureForm } from "../../labs/autoencoders/architecture-form.ts";
import { mountAutoencoderData } from "../../labs/autoencoders/data.ts";
import { mountLatentSpace } from "../../labs/autoencoders/latent-space.ts";
import { mountLossCurves } from "../../labs/autoencoders/losses.ts";
import { mountObjective } from "../../labs/autoencoders/objective.ts";
import { mountPcaComparison } from "../../labs/autoencoders/pca.ts";
import { applyAutoencoderDefaults, mountPresets } from "../../labs/autoencoders/presets.ts";
import { mountReconstruction } from "../../labs/autoencoders/reconstruction.ts";
import type { AutoencoderState } from "../../labs/autoencoders/state.ts";
import { mountAutoencoderTraining } from "../../labs/autoencoders/training.ts";
import { mountUnits } from "../../labs/autoencoders/units.ts";
import { queryRequired } from "../../lib/dom.ts";
import { initLab } from "../../shell/lab.ts";

const lab = initLab<AutoencoderState>({
  kind: "autoencoder",
  completeSpec: applyAutoencoderDefaults,
  visualizations: ["reconstructions", "flow", "responses", "firing", "floor", "code", "pca"],
  panels: {
    responses: ["units"],
    firing: ["units"],
    pca: ["pca"],
    code: ["code", "pca"],
    decoded: ["code"],
    blend: ["code"],
    atlas: ["code"],
  },
  views: {
    "preset-list": mountPresets,
    data: mountAutoencoderData,
    objective: mountObjective,
    training: mountAutoencoderTraining,
    shape: mountArchitectureForm,
    reconstruction: mountReconstruction,
    code: mountLatentSpace,
    curves: mountLossCurves,
    units: mountUnits,
    pca: mountPcaComparison,
  },
});

export const { store, actions } = lab;
export const comparison = await addComparisons(lab, queryRequired(document, ".autoencoders"));

// The comparison's cells show the same inputs (clean, corrupted or noise) that its curves evaluate.
comparison.watch(["grouping", "part"], (_, split) => {
  const inputVariant = Reflect.get({ damaged: "exam", noise: "noise" }, split) ?? "own";
  lab.activeRun.actions.watch({ type: "members", of: [{ type: "reconstructions", trial: inputVariant }] });
});
comparison.watch(["open"], (isOpen) => {
  queryRequired(document, "#preset-list").hidden = isOpen;
});
