"""Convolution and pooling of a single image."""
