"""Autoencoders and layer-wise pretraining."""
