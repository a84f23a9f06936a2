"""REST and WebSocket routes for runs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Annotated, Any, Self

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response, WebSocket
from pydantic import Field, RootModel, model_validator
from starlette.requests import HTTPConnection

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.spec import Spec

from ..runs.controller import CancelCheck, RunController
from ..runs.job_costs import estimate_build_seconds, estimate_prediction_seconds
from ..runs.queries import serialize_predictions, serialize_result, serialize_weights
from ..runs.read_only_subscriber import READ_ONLY_MESSAGE, ReadOnlySubscriber
from ..runs.registry import RunRegistry
from ..runs.row_parser import parse_cells
from ..runs.subscriber import CLOSE_CODE_NOT_FOUND, Subscriber, build_default_visualizations
from ..runs.summary import RunSummary
from ..runs.timeline import MAX_STEP_COUNT, SerializedTimeline, Timeline
from ..settings import MAX_MESSAGE_BYTES, MAX_TIMELINE_BODY_BYTES
from ..web.access_rules import CurrentUser
from ..web.language import get_language
from ..workers.document_parser import run_parser
from .large_bodies import LargeBodyRoute, build_json_response
from .request_models import CreateRunBody, ParseRowRequest, PredictRequest
from .upload_access import AuthorizedFinder, validate_with_uploads
from .websocket_connection import WebSocketConnection

MAX_EPOCH_COUNT = 10**7
BROWSER_RUN_MESSAGE = _("The run is training in a browser. Choose the server engine in its page first.")

router = APIRouter(prefix="/api/runs", tags=["runs"], route_class=LargeBodyRoute)
creation_router = APIRouter(
    prefix="/api/runs", tags=["runs"], max_body_size=MAX_TIMELINE_BODY_BYTES, route_class=LargeBodyRoute
)


class RunDetails(RunSummary):
    id: str
    spec: Spec


class RunResponse(RootModel[RunDetails]):
    # Pydantic builds a model's schema once, but would rebuild a TypedDict's schema for each route.
    pass


class TrainRequest(Model):
    epochs: Annotated[int, Field(ge=0, le=MAX_EPOCH_COUNT)] | None = None
    steps: Annotated[int, Field(ge=0, le=MAX_STEP_COUNT)] | None = None

    @model_validator(mode="after")
    def _validate_epochs_or_steps(self) -> Self:
        if (self.epochs is None) == (self.steps is None):
            raise InputError("", _("Specify either epochs or steps."))
        return self


class SeekRequest(Model):
    epoch: float = Field(ge=0)


class PredictResponse(Model):
    y: list[list[float | None]]
    warnings: list[str] = Field(
        default_factory=list, description="Warnings for inputs far outside a table's range."
    )


class ParsedCell(Model):
    value: float | None = Field(None, description="A number or a level's index. Null if it is missing.")
    error: str | None = None
    warning: str | None = None


async def get_registry(connection: HTTPConnection) -> RunRegistry:
    registry: RunRegistry = connection.app.state.runs
    return registry


RegistryDependency = Annotated[RunRegistry, Depends(get_registry)]


class WorkerCaller:
    """Calls a function in a worker, and charges the time to the user's scheduler account."""

    def __init__(self, registry: RunRegistry, user: CurrentUser) -> None:
        self._scheduler, self._account = registry.scheduler, registry.scheduler.get_account(user)

    async def __call__[T](self, function: Callable[[], T], estimated_seconds: float = 0) -> T:
        return await self._scheduler.call(self._account, function, estimated_seconds)

    async def build_response(self, function: Callable[[], Any], estimated_seconds: float = 0) -> Response:
        """Call `function` and serialize its result, both in a worker."""
        return await build_json_response(await self(partial(serialize_result, function), estimated_seconds))


async def create_worker_caller(registry: RegistryDependency, user: CurrentUser) -> WorkerCaller:
    return WorkerCaller(registry, user)


def get_authorized_run(
    registry: RunRegistry, id: str, user: CurrentUser, require_owner: bool = True
) -> RunController:
    """Return the run `id`.

    Raises 404 if it does not exist or `user` may not watch it, and 403 if `require_owner` is true and `user`
    does not own it.
    """
    if (run := registry.get(id, user)) is None:
        raise HTTPException(404, _("Run not found. It may have expired while idle: post its timeline again."))
    if require_owner and not registry.is_owner(user, run):
        raise HTTPException(403, READ_ONLY_MESSAGE)
    return run


async def resolve_run(
    id: str, registry: RegistryDependency, user: CurrentUser, request: Request
) -> AsyncIterator[RunController]:
    run = get_authorized_run(registry, id, user, require_owner=request.method != "GET")
    run.active_request_count += 1
    try:
        if request.method != "DELETE":
            await registry.synchronize_run(run)
        yield run
    finally:
        run.active_request_count -= 1
        run.last_used_time = monotonic()


async def refuse_browser_run(id: str, registry: RegistryDependency, user: CurrentUser) -> None:
    """Refuse to change the server's copy of a run that is training in a browser."""
    if registry.is_in_browser(get_authorized_run(registry, id, user)):
        raise HTTPException(409, BROWSER_RUN_MESSAGE)


async def watch_disconnect(request: Request) -> AsyncIterator[CancelCheck]:
    """Yield a function that returns whether the client has disconnected, so that abandoned training can be
    cancelled.
    """
    disconnect_task = asyncio.ensure_future(request.receive())
    try:
        yield disconnect_task.done
    finally:
        disconnect_task.cancel()


WorkerCallerDependency = Annotated[WorkerCaller, Depends(create_worker_caller)]
RunDependency = Annotated[RunController, Depends(resolve_run)]
REQUIRE_SERVER_ENGINE = Depends(refuse_browser_run)
DisconnectCheck = Annotated[CancelCheck, Depends(watch_disconnect)]


async def build_run_response(run: RunController, status_code: int = 200) -> Response:
    details = {**await run.compute_exact_summary(), "id": run.id, "spec": run.spec_json}
    return await build_json_response(details, status_code)


@creation_router.post("", status_code=201, response_model=RunResponse)
async def create_run(
    request: Request,
    body: Annotated[CreateRunBody, validate_with_uploads(CreateRunBody, "Start")],
    find_table: AuthorizedFinder,
    registry: RegistryDependency,
    user: CurrentUser,
    is_disconnected: DisconnectCheck,
    epochs: Annotated[
        int, Query(ge=0, le=MAX_EPOCH_COUNT, description="Epochs to train after creating the run.")
    ] = 0,
    wait: Annotated[bool, Query(description="If false, return at once and replay in the background.")] = True,
) -> Response:
    """Create a run from a spec, or by replaying a timeline."""
    if isinstance(body, SerializedTimeline):
        serialized_timeline = body
    elif len(await request.body()) > MAX_MESSAGE_BYTES:  # a spec must fit in one WebSocket message
        raise HTTPException(413, _("The request exceeds the server's size limit. Send less data."))
    else:
        serialized_timeline = SerializedTimeline.model_construct(spec=body)
    timeline = await run_parser(
        registry.scheduler,
        registry.scheduler.get_account(user),
        partial(Timeline.from_serialized, serialized_timeline),
        find_table,
        estimate_build_seconds(serialized_timeline),
    )
    run = await registry.create(
        timeline,
        serialized_timeline.step,
        user,
        not wait,
        serialized_timeline.diverged,
    )
    run.active_request_count += 1
    try:
        if wait or epochs:
            await run.wait_for_task(is_disconnected)
        if epochs:
            await run.train(epochs, 0, is_disconnected)
        return await build_run_response(run, 201)
    except BaseException:
        registry.release(run)
        raise
    finally:
        run.active_request_count -= 1
        run.last_used_time = monotonic()


@router.get("/{id}", response_model=RunResponse)
async def get_run(run: RunDependency) -> Response:
    return await build_run_response(run)


@router.delete("/{id}", response_model=RunResponse)
async def delete_run(run: RunDependency, registry: RegistryDependency) -> Response:
    """Delete a run and return its final state."""
    registry.release(run)
    return await build_run_response(run)


@router.post("/{id}/train", response_model=RunResponse, dependencies=[REQUIRE_SERVER_ENGINE])
async def train_run(run: RunDependency, body: TrainRequest, is_disconnected: DisconnectCheck) -> Response:
    """Train for a further number of `epochs` or `steps`.

    Returns early if the run finishes, diverges or receives another command.
    """
    await run.train(body.epochs or 0, body.steps or 0, is_disconnected)
    return await build_run_response(run)


@router.put("/{id}/spec", response_model=RunResponse, dependencies=[REQUIRE_SERVER_ENGINE])
async def update_run_spec(
    run: RunDependency, spec: Annotated[Spec, validate_with_uploads(Spec, "Spec")]
) -> Response:
    """Replace the spec. Changing the layers, seed, dtype, initialization or data shape restarts the run; any
    other change keeps its progress.
    """
    await run.edit(spec)
    return await build_run_response(run)


@router.get("/{id}/timeline", response_model=SerializedTimeline)
async def get_run_timeline(run: RunDependency) -> Response:
    return await build_json_response(run.serialize_timeline())


@router.post("/{id}/seek", response_model=RunResponse, dependencies=[REQUIRE_SERVER_ENGINE])
async def seek_run(run: RunDependency, body: SeekRequest, is_disconnected: DisconnectCheck) -> Response:
    """Seek to an epoch on the timeline. Training or editing from there discards the rest of the timeline."""
    await run.seek(body.epoch, is_disconnected)
    return await build_run_response(run)


@router.get("/{id}/weights", response_model=dict[str, list[Any]])
async def get_run_weights(run: RunDependency) -> Response:
    """Get the weight arrays by name, in the format of a spec's `weights` field."""
    return await build_json_response(await run.query(serialize_weights))


@router.post("/{id}/predict", response_model=PredictResponse)
async def predict_examples(run: RunDependency, body: PredictRequest, request: Request) -> Response:
    """Predict one row of outputs for each example. Give `x` in the data's original units."""
    predict_in_worker = partial(serialize_predictions, body.x, get_language(request))
    estimated_seconds = estimate_prediction_seconds(run.spec, len(body.x.text))
    return await build_json_response(await run.query(predict_in_worker, estimated_seconds))


@router.post("/{id}/row")
async def parse_row(run: RunDependency, row: ParseRowRequest, request: Request) -> list[ParsedCell]:
    """Parse text cells as `predict` does, and return a value, error or warning for each.

    The values can be used as a visualization's `cut.at` option.
    """
    cells = await run.query(partial(parse_cells, row.cells, get_language(request)), estimated_seconds=0)
    return [ParsedCell(**cell) for cell in cells]


@router.websocket("/{id}/stream")
async def stream_run(
    socket: WebSocket,
    id: str,
    registry: RegistryDependency,
    user: CurrentUser,
    find_table: AuthorizedFinder,
    pictures: str | None = None,
) -> None:
    await socket.accept()
    if (run := registry.get(id, user)) is None:
        await socket.close(CLOSE_CODE_NOT_FOUND)
        return
    if link := registry.get_browser_link(run):  # only the server can stream a run to a second client
        with suppress(InputError):
            await link.synchronize_run()
        link.recall()
    visualization_types = run.spec.default_visualizations if pictures is None else pictures.split(",")
    if is_owner := registry.is_owner(user, run):
        registry.mark_restorable(run)
    connection, language = WebSocketConnection(socket), get_language(socket)
    subscriber = (
        Subscriber(connection, run, language, find_table)
        if is_owner
        else ReadOnlySubscriber(connection, run, language, user, find_table)
    )
    await subscriber.serve_socket(
        build_default_visualizations(visualization_types),
        always_sent_types=["boundary"] if pictures is None else [],
    )
