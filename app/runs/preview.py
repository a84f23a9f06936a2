"""What the teacher's dashboard shows of a run: its status, its history and its cached visualizations.

The browser engine sends the same values to the server as preview frames.
"""

from collections.abc import Collection
from math import prod
from typing import Annotated, Any, Protocol

import numpy as np
from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from glassnet.core.arrays import Array
from glassnet.core.definition import Model
from glassnet.core.visualizations.encoding import to_finite_float32

from .controller import RunController
from .read_only_subscriber import ReadOnlySubscriber
from .summary import RunState
from .tensor_file import decode_tensors, encode_tensors
from .worker_tasks import SerializedVisualization, to_json_string

MAX_SAMPLES_PER_AXIS = 48  # Limits a heatmap's side length and the history's row count.
MAX_PREVIEW_BYTES = 2**18  # for one frame, and for all that the server retains of one run
MAX_PREVIEW_ARRAY_COUNT = 512
FRAME_DTYPES = (np.uint8, np.float32, np.float64)  # those that the page can decode

ShortText = Annotated[str, Field(max_length=500)]


class Diagnosis(Model, extra="ignore"):
    code: ShortText
    level: ShortText
    title: ShortText
    message: ShortText
    values: dict[ShortText, ShortText | int | float | None] = Field(max_length=32)


class PreviewStatus(Model):
    state: RunState
    epoch: int
    metrics: dict[ShortText, float | None] = Field(max_length=32)
    diagnosis: Diagnosis | None


class RunPreview(Protocol):
    def get_status(self) -> PreviewStatus: ...
    def get_history(self) -> SerializedVisualization: ...

    def get_visualizations(self) -> dict[str, SerializedVisualization]:
        """Return the visualizations by type. An unchanged one is the same object as before."""


class LocalPreview:
    """The preview of a run in this process. It reuses the visualizations of the owner's page."""

    def __init__(self, run: RunController) -> None:
        self._run = run

    def get_status(self) -> PreviewStatus:
        summary, diagnostics = self._run.summary, self.get_visualizations().get("health")
        member_metrics = (member["metrics"] for member in summary.get("members") or [summary])
        return PreviewStatus(
            state=summary["state"],
            epoch=summary["epoch"],
            metrics=min(member_metrics, key=_get_train_loss),
            diagnosis=diagnostics and Diagnosis.model_validate_json(diagnostics.info),
        )

    def get_history(self) -> SerializedVisualization:
        history = self._run.history
        rows = history.get_rows_from(0)
        return SerializedVisualization(
            {"history": to_finite_float32(rows[_select_evenly_spaced_indices(len(rows))])},
            to_json_string({"columns": history.columns}),
        )

    def get_visualizations(self) -> dict[str, SerializedVisualization]:
        run = self._run
        owner_listeners = (item for item in run.listeners if not isinstance(item, ReadOnlySubscriber))
        return {
            visualization.type: serialized
            for visualization in getattr(next(owner_listeners, None), "visualizations", ())
            if (serialized := run.get_visualization(visualization))
        }


class PreviewEncoder:
    """Encodes preview frames, each with the visualizations that changed since the previous one."""

    def __init__(self, preview: RunPreview) -> None:
        self._preview = preview
        self._sent_visualizations: dict[str, SerializedVisualization] = {}

    def encode(self, requested_types: Collection[str]) -> bytes:
        visualizations = {
            name: serialized
            for name, serialized in self._preview.get_visualizations().items()
            if name in requested_types
        }
        changed = {
            name: serialized
            for name, serialized in visualizations.items()
            if serialized is not self._sent_visualizations.get(name)
        }
        self._sent_visualizations = visualizations
        frame = self._encode_frame(visualizations, changed)
        # The dashboard falls back to the loss curve for a run whose visualizations are too large.
        if len(frame) > MAX_PREVIEW_BYTES // 2:
            self._sent_visualizations, frame = {}, self._encode_frame((), {})
        return frame

    def _encode_frame(self, types: Collection[str], changed: dict[str, SerializedVisualization]) -> bytes:
        changed = changed | {"history": self._preview.get_history()}
        info = dict.fromkeys(types) | {name: serialized.info for name, serialized in changed.items()}
        arrays = {
            name: downsample_heatmap(array)
            for serialized in changed.values()
            for name, array in serialized.arrays.items()
        }
        status_json = self._preview.get_status().model_dump_json()
        return encode_tensors(arrays, {"status": status_json, "info": to_json_string(info)})


_INFO_ADAPTER = TypeAdapter(Annotated[dict[str, str | None], Field(max_length=64)])


class RemotePreview:
    """The preview of a run in the browser engine, after one more of its untrusted preview frames."""

    def __init__(self, frame: bytes, previous: RemotePreview | None) -> None:
        """Raises `ValueError` or `LookupError` if `frame` is malformed or too large."""
        if len(frame) > MAX_PREVIEW_BYTES:
            raise ValueError(f"The preview frame has {len(frame)} bytes; the limit is {MAX_PREVIEW_BYTES}.")
        arrays, metadata = decode_tensors(frame)
        retained = previous.get_visualizations() if previous else {}
        self._status = PreviewStatus.model_validate_json(metadata["status"])
        self._visualizations: dict[str, SerializedVisualization] = {
            name: retained[name] if info is None else _read_visualization(name, info, arrays)
            for name, info in _INFO_ADAPTER.validate_json(metadata["info"]).items()
        }
        # An empty axis counts as one, because drawing takes time in proportion to the other axes.
        value_count = sum(
            len(serialized.info)
            + sum(prod(size or 1 for size in a.shape) for a in serialized.arrays.values())
            for serialized in self._visualizations.values()
        )
        if value_count > MAX_PREVIEW_BYTES or len(arrays) > MAX_PREVIEW_ARRAY_COUNT:
            raise ValueError("The preview has too many values.")
        self._history = self._visualizations.pop("history")

    def get_status(self) -> PreviewStatus:
        return self._status

    def get_history(self) -> SerializedVisualization:
        return self._history

    def get_visualizations(self) -> dict[str, SerializedVisualization]:
        return self._visualizations


def _read_visualization(name: str, info: str, arrays: dict[str, Array]) -> SerializedVisualization:
    own_arrays = {key: array.copy() for key, array in arrays.items() if key.partition(".")[0] == name}
    parsed_info: Any = from_json(info)
    if not isinstance(parsed_info, dict | list) or any(
        a.dtype not in FRAME_DTYPES for a in own_arrays.values()
    ):
        raise ValueError(f"The preview's visualization {name!r} is malformed.")
    return SerializedVisualization(own_arrays, info)


def _get_train_loss(metrics: dict[str, float | None]) -> float:
    loss = metrics["train_loss"]
    return np.inf if loss is None else loss


def downsample_heatmap(array: Array) -> Array:
    """Downsample the last two axes of a square heatmap. Other arrays are returned unchanged."""
    if array.ndim < 2 or not array.shape[-1] == array.shape[-2] > MAX_SAMPLES_PER_AXIS:
        return array
    indices = _select_evenly_spaced_indices(array.shape[-1])
    return array.take(indices, axis=-1).take(indices, axis=-2)


def _select_evenly_spaced_indices(count: int) -> Array:
    """Return at most `MAX_SAMPLES_PER_AXIS` evenly spaced indices, including the first and the last."""
    return (
        np.arange(count)
        if count <= MAX_SAMPLES_PER_AXIS
        else (np.arange(MAX_SAMPLES_PER_AXIS) * (count - 1) + MAX_SAMPLES_PER_AXIS // 2)
        // (MAX_SAMPLES_PER_AXIS - 1)
    )
