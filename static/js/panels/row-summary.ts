import { language, t } from "../lib/i18n.ts";

export function describeRowCount({ rows, left_out }: { rows: number; left_out: number }) {
  if (!left_out) return t("{rows} rows", { rows: rows.toLocaleString(language) });
  return t("{rows} rows; {left} left out for missing values", {
    rows: rows.toLocaleString(language),
    left: left_out.toLocaleString(language),
  });
}
