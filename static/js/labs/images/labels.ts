import type { Visualization } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";

export function getClassNames({ info }: Visualization): string[] {
  return info.names.map((name: string) => t(name));
}

export function formatShape(shape: number[]) {
  return shape.join("×");
}
