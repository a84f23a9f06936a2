"""Resolves the embeds in a lesson's Markdown: `![](source:…)` and `![](formula:…)`."""

import sys
from inspect import getsource, isclass, isfunction, unwrap
from textwrap import dedent

from glassnet.core.definition import Definition
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..catalog.source_extractor import extract_source
from ..labs import FAMILIES


def get_catalog_entry(name: str) -> type[Definition]:
    """Return the definition for a catalog path such as `optimizers/adam`."""
    family_name, _slash, variant_name = name.partition("/")
    if family_name not in FAMILIES:
        raise InputError(
            name, _("Expected a path that begins with one of {names}."), names=", ".join(FAMILIES)
        )
    variants = FAMILIES[family_name].get_variants()
    if variant_name not in variants:
        raise InputError(name, _("Choose one of {names}."), names=", ".join(variants))
    return variants[variant_name]


def get_embedded_source(name: str) -> str:
    """Return the source of a catalog entry, or of a core class or function such as
    `nn.dense.Dense.forward`.
    """
    if "/" in name:
        return extract_source(get_catalog_entry(name))
    target: object = sys.modules["glassnet.core"]
    for part in name.split("."):
        target = getattr(target, "__dict__", {}).get(part)
    target = getattr(target, "fget", None) or getattr(target, "func", None) or target  # unwrap a property
    target = unwrap(target) if callable(target) else target
    if (isfunction(target) or isclass(target)) and target.__module__.startswith("glassnet.core."):
        return dedent(getsource(target))
    raise InputError(name, _("Name a function of the core, such as nn.dense.Dense.forward."))
