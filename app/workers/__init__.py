"""The job scheduler and the worker pools."""
