"""Conversion of other tools' configurations to specs."""
