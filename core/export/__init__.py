"""Exports a run to formats that other programs read."""
