"""Iterative runs: `Spec.start` creates a state, and `advance` computes the following states."""
