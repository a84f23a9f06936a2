"""Routes that summarize the classic convolutional architectures."""

from functools import cache

from fastapi import APIRouter, HTTPException, Request

from glassnet.core.i18n import _
from glassnet.core.labs.architectures.definitions import Architecture
from glassnet.core.labs.architectures.summary import (
    ArchitectureSelection,
    ArchitectureSummary,
    summarize_architecture,
)

from ..i18n import translate
from ..web.language import get_language
from .large_bodies import LargeBodyRoute

router = APIRouter(prefix="/api/architectures", tags=["architectures"], route_class=LargeBodyRoute)

get_cached_summary = cache(summarize_architecture)


@router.get("/{name}")
def get_architecture(name: str, request: Request) -> ArchitectureSummary:
    """Get each layer's output shape, parameter count and multiply-add count.

    `/api/catalog` lists the valid names.
    """
    if name not in (names := Architecture.get_variants()):
        error_message = translate(_("Choose one of {names}."), get_language(request))
        raise HTTPException(404, f"name: {error_message.format(names=', '.join(names))}")
    return get_cached_summary(name)


@router.post("")
def compare_architectures(selection: ArchitectureSelection) -> list[ArchitectureSummary]:
    """Summarize the architecture `name` and, for comparison, the optional architecture `beside`."""
    return [get_cached_summary(name) for name in (selection.name, selection.beside) if name]
