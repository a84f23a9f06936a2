"""Visualizations of an autoencoder."""
