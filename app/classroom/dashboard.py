"""The teacher's dashboard. It reuses the visualizations cached for each student's page and submits no worker
jobs.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Literal

from pydantic_core import from_json

from glassnet.core.arrays import Array

from ..identity import Principal
from ..runs.preview import LocalPreview, RunPreview, downsample_heatmap
from ..runs.registry import RunEntry
from ..runs.tensor_file import encode_tensors
from ..runs.worker_tasks import SerializedVisualization, to_json_string
from .presence import ClientState, RoomPresence
from .users import UserRepository

IDLE_SECONDS = 120
MAX_FRAME_BYTES = 2**20

StudentTile = dict[str, Any]


@dataclass
class SentState:
    """The tile and visualizations last sent to the dashboard for one student."""

    tile: StudentTile = field(default_factory=dict)
    visualizations: dict[str, SerializedVisualization] = field(default_factory=dict)
    sent_time: float = 0


class Dashboard:
    def __init__(self, presence: RoomPresence, users: UserRepository) -> None:
        self._presence, self._users = presence, users
        self._sent_states: dict[str, SentState] = {}

    def encode_frame(self, requested_types: Collection[str]) -> bytes:
        students, clients_by_student, runs_by_owner = (
            self._users.list_students(self._presence.room_id),
            self._get_active_clients(),
            self._group_runs_by_owner(),
        )
        previous_states, self._sent_states = (
            self._sent_states,
            {student.id: self._sent_states.get(student.id) or SentState() for student in students},
        )
        tiles: dict[str, StudentTile] = {}
        arrays: dict[str, Array] = {}
        frame_bytes = 0
        for student in sorted(students, key=lambda student: self._sent_states[student.id].sent_time):
            sent_state, client = self._sent_states[student.id], clients_by_student.get(student.id)
            entry = _find_current_run(client, runs_by_owner[student.id])
            preview = _get_preview(entry, requested_types) if entry else None
            visualizations = preview.get_visualizations() if preview else {}
            tile = _build_tile(student, client, entry, preview)
            sent_visualizations = (
                sent_state.visualizations if tile["run"] == sent_state.tile.get("run") else {}
            )
            visualizations = {
                name: serialized for name, serialized in visualizations.items() if name in requested_types
            }
            changed_visualizations = {
                name: serialized
                for name, serialized in visualizations.items()
                if serialized is not sent_visualizations.get(name)
            }
            if tile == sent_state.tile and not changed_visualizations:
                continue
            self._sent_states[student.id] = SentState(tile, visualizations, monotonic())
            if preview:
                changed_visualizations["history"] = preview.get_history()
            info_by_type = {
                name: from_json(serialized.info) or {} for name, serialized in changed_visualizations.items()
            }
            tiles[student.id] = tile | {"pictures": dict.fromkeys(visualizations) | info_by_type}
            for serialized in changed_visualizations.values():
                downsampled_arrays = {
                    f"{student.id}.{name}": downsample_heatmap(array)
                    for name, array in serialized.arrays.items()
                }
                arrays |= downsampled_arrays
                frame_bytes += sum(array.nbytes for array in downsampled_arrays.values())
            if frame_bytes > MAX_FRAME_BYTES:
                break
        removed_ids = sorted(previous_states.keys() - self._sent_states.keys())
        return encode_tensors(arrays, {"info": to_json_string(tiles), "gone": to_json_string(removed_ids)})

    def _get_active_clients(self) -> dict[str, ClientState]:
        """Return each student's active client: visible first, then most recently used."""
        clients = sorted(
            self._presence.clients,
            key=lambda client: (client.last_update.visible, client.last_interaction_time),
        )
        return {client.user.id: client for client in clients}

    def _group_runs_by_owner(self) -> dict[str, list[RunEntry]]:
        runs_by_owner = defaultdict(list)
        for entry in self._presence.registry.entries:
            if entry.run.has_started:
                runs_by_owner[entry.owner.id].append(entry)
        return runs_by_owner


def get_student_status(
    client: ClientState | None, is_stuck: bool
) -> Literal["away", "stuck", "idle", "working"]:
    if not client or not client.last_update.visible:
        return "away"
    if is_stuck:
        return "stuck"
    return "idle" if monotonic() > client.last_interaction_time + IDLE_SECONDS else "working"


def _find_current_run(client: ClientState | None, student_runs: list[RunEntry]) -> RunEntry | None:
    """Return the run that `client` shows.

    Without a client, as when a student trains from a notebook, return the most recently used run.
    """
    if client:
        return next((entry for entry in student_runs if entry.run.id == client.last_update.run), None)
    return max(student_runs, key=lambda entry: entry.run.last_used_time, default=None)


def _get_preview(entry: RunEntry, requested_types: Collection[str]) -> RunPreview:
    if link := entry.browser_link:
        link.request_preview(requested_types)
    return (link and link.preview) or LocalPreview(entry.run)


def _build_tile(
    student: Principal, client: ClientState | None, entry: RunEntry | None, preview: RunPreview | None
) -> StudentTile:
    tile: StudentTile = {"name": student.name, "seat": student.seat, "run": entry and entry.run.id}
    if client:
        tile |= {"title": client.last_update.title, "lab": client.last_update.lab}
    if not (entry and preview):
        return tile | {"status": get_student_status(client, is_stuck=False)}
    status = preview.get_status()
    diagnosis = status.diagnosis
    has_training_problem = diagnosis and (diagnosis.level == "alarm" or diagnosis.code == "underfitting")
    return tile | {
        "status": get_student_status(client, is_stuck=has_training_problem or status.state == "diverged"),
        "engine": "browser" if entry.browser_link else "server",
        "state": status.state,
        "epoch": status.epoch,
        "metrics": status.metrics,
        "health": diagnosis and diagnosis.model_dump(exclude={"code"}),
    }
