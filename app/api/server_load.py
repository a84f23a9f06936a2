"""The route that reports server load."""

from fastapi import APIRouter

from glassnet.core.definition import Model

from ..runs.quotas import MAX_RUN_COUNT, MAX_TOTAL_RUN_BYTES
from ..web.access_rules import REQUIRE_TEACHER
from .runs import RegistryDependency

router = APIRouter(prefix="/api", tags=["server"], dependencies=[REQUIRE_TEACHER])


class ServerLoad(Model):
    workers: int
    busy: float
    strained: bool
    playing: int
    people: int
    runs: int
    most_runs: int = MAX_RUN_COUNT
    bytes: int
    most_bytes: int = MAX_TOTAL_RUN_BYTES


@router.get("/load")
async def get_server_load(registry: RegistryDependency) -> ServerLoad:
    """Get the server load. `busy` is the workers' utilization over the last few seconds, from 0 to 1. While
    `strained` is true, the server is overloaded and trains more slowly.
    """
    scheduler, entries = registry.scheduler, registry.entries
    return ServerLoad(
        workers=scheduler.workers.count,
        busy=scheduler.utilization,
        strained=scheduler.load.is_overloaded and scheduler.load.playing_count > 0,
        playing=scheduler.load.playing_count,
        people=len({entry.owner.id for entry in entries if entry.run.listeners}),
        runs=len(entries),
        bytes=sum(entry.size_bytes for entry in entries),
    )
