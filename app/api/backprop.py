"""Routes that trace the forward and backward pass for one example."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from glassnet.core.labs.backprop.config import BackpropConfig
from glassnet.core.labs.backprop.from_run import build_config_from_run
from glassnet.core.labs.backprop.trace import trace_backprop

from .large_bodies import LargeBodyRoute
from .response_models import BackpropTraceResponse
from .runs import RunDependency, WorkerCallerDependency

router = APIRouter(prefix="/api", tags=["backprop"], route_class=LargeBodyRoute)


@router.post("/backprop", response_model=BackpropTraceResponse)
async def create_trace(config: BackpropConfig, run_in_worker: WorkerCallerDependency) -> Response:
    """Trace one example. Returns every value of both passes, the chain rule for one weight, a
    finite-difference check and the weight update.
    """
    return await run_in_worker.build_response(partial(trace_backprop, config))


@router.get("/runs/{id}/backprop", response_model=None, responses={200: {"model": BackpropConfig}})
async def get_run_backprop_config(
    run: RunDependency, example: Annotated[int, Query(ge=0)] = 0
) -> dict[str, Any]:
    """Get the request body for `/api/backprop` that traces one of the run's examples with the run's current
    weights.
    """
    return await run.query(partial(build_config_from_run, example), estimated_seconds=0)
