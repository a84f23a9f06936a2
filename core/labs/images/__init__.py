"""Visualizations of an image classifier."""
