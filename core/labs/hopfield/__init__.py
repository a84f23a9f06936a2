"""Hopfield networks: patterns stored as minima of an energy function."""
