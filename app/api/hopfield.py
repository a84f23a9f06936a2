"""Stateless routes for Hopfield networks."""

from functools import partial

from fastapi import APIRouter

from glassnet.core.labs.hopfield.capacity import CapacityConfig, CapacityResult, measure_capacity

from .large_bodies import LargeBodyRoute
from .runs import WorkerCallerDependency

SECONDS_PER_WEIGHT = 2e-6  # for the scheduler's estimate

router = APIRouter(prefix="/api", tags=["memory"], route_class=LargeBodyRoute)


@router.post("/capacity")
async def measure_hopfield_capacity(
    config: CapacityConfig, run_in_worker: WorkerCallerDependency
) -> CapacityResult:
    """Store random patterns in Hopfield networks and measure how many of them are recalled."""
    return await run_in_worker(partial(measure_capacity, config), config.units**2 * SECONDS_PER_WEIGHT)
