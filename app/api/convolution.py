"""Stateless routes that compute one convolution or pooling operation."""

from functools import partial

from fastapi import APIRouter, Response

from glassnet.core.labs.convolution.window_operation import (
    OutputCellRequest,
    WindowConfig,
    compute_output_terms,
    convolve,
)

from .large_bodies import LargeBodyRoute
from .response_models import ConvolutionResponse, WindowTermsResponse
from .runs import WorkerCallerDependency

router = APIRouter(prefix="/api/convolve", tags=["convolution"], route_class=LargeBodyRoute)


@router.post("", response_model=ConvolutionResponse)
async def compute_convolution(config: WindowConfig, run_in_worker: WorkerCallerDependency) -> Response:
    """Compute a convolution or pooling.

    Returns the output and, for each axis, the terms of the output-size formula.
    """
    return await run_in_worker.build_response(partial(convolve, config))


@router.post("/terms", response_model=WindowTermsResponse)
async def compute_window_terms(
    cell_request: OutputCellRequest, run_in_worker: WorkerCallerDependency
) -> Response:
    """Get the input values under the window at one output position, and their products with the kernel."""
    return await run_in_worker.build_response(partial(compute_output_terms, cell_request))
