"""Shape inference for the image network editor."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter

from glassnet.core.labs.images.layer_summary import summarize_layers

from .large_bodies import LargeBodyRoute
from .request_models import LayerShapesRequest
from .response_models import LayerShapesResponse
from .runs import WorkerCallerDependency
from .upload_access import validate_with_uploads

router = APIRouter(prefix="/api", tags=["images"], route_class=LargeBodyRoute)


@router.post("/shapes", response_model=LayerShapesResponse)
async def compute_layer_shapes(
    body: Annotated[LayerShapesRequest, validate_with_uploads(LayerShapesRequest)],
    run_in_worker: WorkerCallerDependency,
) -> dict[str, Any]:
    """Compute each layer's output shape, parameter count and receptive field.

    Stops at the first layer with a shape error, and reports that error in `misfit`.
    """
    return await run_in_worker(partial(summarize_layers, body.data, body.layers))
