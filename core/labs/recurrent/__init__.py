"""Visualizations of recurrent networks."""
