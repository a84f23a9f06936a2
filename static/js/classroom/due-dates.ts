/** Dates in the reader's time zone. Every timestamp is in Unix seconds. */

import { language } from "../lib/i18n.ts";

const dateTimeFormat = new Intl.DateTimeFormat(language, {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});

export function formatDateTime(timestamp: number) {
  return dateTimeFormat.format(1000 * timestamp);
}

/** Returns the value of a `datetime-local` input. */
export function toDateInputValue(timestamp: number | null | undefined) {
  if (timestamp == null) return "";
  const offsetSeconds = 60 * new Date(1000 * timestamp).getTimezoneOffset();
  return new Date(1000 * (timestamp - offsetSeconds)).toISOString().slice(0, "YYYY-MM-DDThh:mm".length);
}

/** Returns the last second of the chosen minute, so that work submitted at 23:59 meets a due date of 23:59. */
export function parseDateInputValue(value: string) {
  return value ? new Date(value).getTime() / 1000 + 59 : null;
}
