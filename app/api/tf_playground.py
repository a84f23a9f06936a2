"""Routes that import configurations from other programs."""

from fastapi import APIRouter
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.importers.tf_playground import PlaygroundImport, import_playground_url

from .large_bodies import LargeBodyRoute

router = APIRouter(prefix="/api/imports", tags=["data"], route_class=LargeBodyRoute)


class ImportRequest(Model):
    url: str = Field(max_length=10_000)


@router.post("/playground")
async def import_playground(body: ImportRequest) -> PlaygroundImport:
    """Convert a TensorFlow Playground URL, on any host, to a spec. The URL is only parsed, never fetched."""
    return import_playground_url(body.url)
