"""Routes that export a run as downloadable files."""

from functools import partial

import numpy as np
import safetensors.numpy
from fastapi import APIRouter, HTTPException, Response

from glassnet.core.data.tabular import UPLOAD_NOT_FOUND_MESSAGE, iter_upload_ids
from glassnet.core.export.csv_writer import export_data_csv
from glassnet.core.export.torch_script import get_effective_weights, render_pytorch_script
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State

from ..runs.job_costs import OUTPUT_SECONDS_PER_BYTE
from ..runs.queries import serialize_history
from ..web.access_rules import ClassroomDependency, CurrentUser
from .openapi import describe_file_response
from .runs import RunDependency, WorkerCallerDependency

PYTHON_MEDIA_TYPE, BINARY_MEDIA_TYPE, CSV_MEDIA_TYPE = "text/x-python", "application/octet-stream", "text/csv"

router = APIRouter(prefix="/api/runs/{id}/export", tags=["export"], default_response_class=Response)


def build_attachment(content: str | bytes, file_name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename={file_name}", "Cache-Control": "no-store"}
    return Response(content, media_type=media_type, headers=headers)


@router.get("/pytorch", responses=describe_file_response(PYTHON_MEDIA_TYPE))
async def export_script(run: RunDependency) -> Response:
    """Export a PyTorch script that recreates the network with its scaling and weights, makes the same
    predictions and continues training.
    """
    return build_attachment(await run.query(render_pytorch_script), "network.py", PYTHON_MEDIA_TYPE)


@router.get("/safetensors", responses=describe_file_response(BINARY_MEDIA_TYPE))
async def export_weights(run: RunDependency) -> Response:
    """Export the weights as safetensors, with keys that match the `Sequential` module of the
    PyTorch script.
    """
    return build_attachment(await run.query(_serialize_weights), "network.safetensors", BINARY_MEDIA_TYPE)


@router.get("/csv", responses=describe_file_response(CSV_MEDIA_TYPE))
async def export_history(run: RunDependency, run_in_worker: WorkerCallerDependency) -> Response:
    """Export the metric history up to the current step as CSV."""
    rows = run.history.get_rows_from(0)
    serialize = partial(serialize_history, run.history.columns, rows[rows[:, 0] <= run.current_step])
    content = await run_in_worker(serialize, rows.nbytes * OUTPUT_SECONDS_PER_BYTE)
    return build_attachment(content, "history.csv", CSV_MEDIA_TYPE)


@router.get("/data", responses=describe_file_response(CSV_MEDIA_TYPE))
async def export_data(run: RunDependency, user: CurrentUser, classroom: ClassroomDependency) -> Response:
    """Export the examples as CSV, each with its target and its split.

    If the run uses an upload, you need access to that upload; permission to watch the run is not enough.
    """
    if not all(classroom.uploads.get_accessible_table(user, id) for id in iter_upload_ids(run.spec)):
        raise HTTPException(403, UPLOAD_NOT_FOUND_MESSAGE)
    return build_attachment(await run.query(export_data_csv), "data.csv", CSV_MEDIA_TYPE)


def _serialize_weights(spec: Spec, state: State) -> bytes:
    weights = get_effective_weights(spec, state)
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in weights.items()})
