"""Layers, losses, and the forward and backward passes of a network."""
