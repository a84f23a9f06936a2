"""Encodes frames. A frame holds the current value of everything that changed since the subscriber's previous
frame.
"""

from collections.abc import Collection, Sequence

from glassnet.core.arrays import Array
from glassnet.core.raw_json import dump_json_chunks
from glassnet.core.visualizations.base import Visualization

from .session import RunSession
from .summary import describe_run_config
from .tensor_file import encode_tensors
from .worker_tasks import SerializedVisualization, to_json_string


class FrameEncoder:
    def __init__(self, session: RunSession) -> None:
        self._session = session
        self._sent_config_key: object = None
        self._sent_history_key: object = None
        self._sent_row_count = 0
        self._sent_results: dict[Visualization, SerializedVisualization] = {}

    def encode(
        self,
        summary: object,
        visualizations: Sequence[Visualization],
        always_sent_types: Collection[str] = (),
    ) -> bytes:
        """Encode a safetensors frame of `summary` and whatever changed since the previous frame.

        Visualizations in `always_sent_types` are included even if they are unchanged.
        """
        session, history = self._session, self._session.history
        arrays: dict[str, Array] = {}
        metadata: dict[str, str | list[bytes]] = {"run": to_json_string(summary)}

        if self._sent_config_key != (
            config_key := (session.timeline, session.segment_index, history.columns)
        ):
            self._sent_config_key, metadata["setup"] = (
                config_key,
                dump_json_chunks(describe_run_config(session)),
            )

        if self._sent_history_key != (history_key := (session.history_revision, history.columns)):
            self._sent_history_key, self._sent_row_count = history_key, 0
        if self._sent_row_count < len(history):
            arrays["history"], metadata["history_from"] = (
                history.get_rows_from(self._sent_row_count),
                str(self._sent_row_count),
            )
            self._sent_row_count = len(history)

        results = {
            visualization: serialized
            for visualization in visualizations
            if (serialized := session.visualization_cache.get_serialized(visualization))
        }
        changed_results = {
            visualization.type: serialized
            for visualization, serialized in results.items()
            if serialized is not self._sent_results.get(visualization)
            or visualization.type in always_sent_types
        }
        if removed_types := {visualization.type for visualization in self._sent_results} - {
            visualization.type for visualization in results
        }:
            metadata["gone"] = to_json_string(sorted(removed_types))
        self._sent_results = results
        if changed_results:
            metadata["info"] = (
                "{"
                + ",".join(f'"{name}":{serialized.info}' for name, serialized in changed_results.items())
                + "}"
            )
            arrays |= {
                name: array
                for serialized in changed_results.values()
                for name, array in serialized.arrays.items()
            }
        return encode_tensors(arrays, metadata)
