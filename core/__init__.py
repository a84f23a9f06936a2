"""The numerical core of glassnet, with no web, timer or threading code.

`Run` is the entry point for notebooks.
"""

from importlib import import_module
from pkgutil import walk_packages

# Importing a module registers its `Definition` subclasses, so a new file needs no explicit registration.
for module in walk_packages(__path__, f"{__name__}."):
    import_module(module.name)

from .run import Run  # noqa: E402
from .tables.registry import open_table  # noqa: E402

__all__ = ["Run", "open_table"]
