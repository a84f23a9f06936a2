/** Links to the pages that a student has navigated away from, stored in localStorage. */

import type { PageLocation } from "./presence.ts";

export function readSavedLocations(userId: string): PageLocation[] {
  return JSON.parse(localStorage.getItem(`work ${userId}`) ?? "[]");
}

/**
 * Removes the location at `removedUrl`, appends `addedLocations` and returns the stored list. Throws if
 * localStorage is full.
 */
export function updateSavedLocations(userId: string, addedLocations: PageLocation[], removedUrl: string) {
  const replacedUrls = [removedUrl, ...addedLocations.map(({ address: url }) => url)];
  const locations = [
    ...readSavedLocations(userId).filter(({ address: url }) => !replacedUrls.includes(url)),
    ...addedLocations,
  ];
  localStorage.setItem(`work ${userId}`, JSON.stringify(locations));
  return locations;
}
