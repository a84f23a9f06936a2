"""Principal component analysis: the closed-form optimum of a linear autoencoder."""

import numpy as np

from .arrays import Array


class PCA:
    """The principal components of `x`, which has one example per column.

    `components` holds unit vectors as columns, in order of decreasing variance.
    """

    def __init__(self, x: Array) -> None:
        self.mean = x.mean(axis=1, keepdims=True, dtype=float)
        centered = x - self.mean.astype(x.dtype)
        variances, components = np.linalg.eigh((centered @ centered.T).astype(float) / x.shape[1])
        self.variances, components = variances[::-1].clip(0), components[:, ::-1]
        # A component's sign is arbitrary. Making its sum nonnegative prevents plots from flipping between
        # frames.
        self.components = components * np.where(components.sum(axis=0) < 0, -1, 1)

    def compute_reconstruction_error(self, x: Array, component_count: int) -> float:
        """The mean of ½ Σ (x̂ − x)², where x̂ is reconstructed from the first `component_count`
        components.
        """
        if component_count >= len(self.components):
            return 0.0
        U, centered = self.components[:, :component_count], x - self.mean
        return float(((U @ (U.T @ centered) - centered) ** 2).sum(axis=0).mean() / 2)


def compute_orthonormal_basis(directions: Array) -> Array:
    """An orthonormal basis, in columns, of the column space of `directions`."""
    U, singular_values, _ = np.linalg.svd(directions, full_matrices=False)
    return U[:, singular_values > 1e-6 * singular_values[0]]


def compute_principal_angles(A: Array, B: Array) -> Array:
    """The angles between the subspaces with orthonormal bases `A` and `B`, in degrees, largest first.

    All are 0 only if the subspaces are equal.
    """
    cosines = np.linalg.svd(A.T @ B, compute_uv=False)
    unmatched_cosines = np.zeros(abs(A.shape[1] - B.shape[1]))  # each unmatched dimension counts as 90°
    return np.degrees(np.arccos(np.concatenate([unmatched_cosines, cosines[::-1].clip(0, 1)])))
