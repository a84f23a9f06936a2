import type { LabModule } from "../../features/lab-modules.ts";
import { applyImageDefaults } from "./presets.ts";

export default {
  specCompleters: { "/images": applyImageDefaults },
} satisfies LabModule;
