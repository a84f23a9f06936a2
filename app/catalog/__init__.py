"""Descriptions of the definitions, labs and metrics that the server offers."""
