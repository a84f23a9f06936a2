/**
 * Whether all runs use the same loss scale. Cross-entropy and squared error, for example, cannot be ranked
 * together.
 */
export function haveComparableLosses(runMetadata: Record<string, unknown>[]) {
  return new Set(runMetadata.map(({ loss_scale }) => loss_scale)).size <= 1;
}
