"""One package per lab: its spec, trainer, visualizations and mathematics."""
