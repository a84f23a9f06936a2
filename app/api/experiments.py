"""Routes for saved experiments. Users can access only their own."""

from fastapi import APIRouter, Response

from ..classroom.experiments import Experiment, ExperimentListing, NewExperiment
from ..settings import MAX_TIMELINE_BODY_BYTES
from ..web.access_rules import ClassroomDependency, CurrentUser
from .large_bodies import LargeBodyRoute, build_json_response

router = APIRouter(
    prefix="/api/experiments",
    tags=["experiments"],
    max_body_size=MAX_TIMELINE_BODY_BYTES,
    route_class=LargeBodyRoute,
)


@router.get("")
async def list_experiments(user: CurrentUser, classroom: ClassroomDependency) -> list[ExperimentListing]:
    """List your saved experiments, newest first."""
    return await classroom.experiments.list_for_owner(user)


@router.post("", status_code=201)
async def save_experiment(
    body: NewExperiment, user: CurrentUser, classroom: ClassroomDependency
) -> ExperimentListing:
    """Save an experiment, replacing any of yours with the same name.

    `setup` is the data that `page` needs to restore it, usually a timeline.
    """
    return await classroom.experiments.save(user, body)


@router.get("/{id}", response_model=Experiment)
async def get_experiment(id: str, user: CurrentUser, classroom: ClassroomDependency) -> Response:
    return await build_json_response(await classroom.experiments.find(id, user))


@router.delete("/{id}", status_code=204)
async def delete_experiment(id: str, user: CurrentUser, classroom: ClassroomDependency) -> None:
    await classroom.experiments.delete(id, user)
