"""Visualizations of a run's state."""
