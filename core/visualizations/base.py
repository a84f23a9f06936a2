"""The base class of all visualizations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from ..arrays import Array
from ..definition import Definition
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from ..runs.state import State


class VisualizationData(NamedTuple):
    """Named uint8, float32 or float64 arrays, with "" for the main one. `info` must be JSON-serializable."""

    arrays: Mapping[str, Array] = {}
    info: Any = None


@dataclass
class RenderContext[S: Spec]:
    """The state of a run and the options that its visualizations are rendered with."""

    spec: S
    state: State
    full_resolution: bool = True  # the run is paused, so there is time for full detail
    generation: int = 0  # changes whenever the run is edited or rewound
    # Earlier states, oldest first. Filled only if a visualization sets `uses_trajectory`.
    trajectory: Sequence[State] = ()
    # Persists between renders: it is sent to the worker with each time slice. Entries must be immutable.
    render_cache: dict[str, Any] = field(default_factory=dict)
    is_degraded: bool = False  # the server is overloaded, so latency matters more than resolution
    _results: dict[object, Any] = field(default_factory=dict)

    def compute_once[T](self, compute: Callable[[RenderContext[S]], T]) -> T:
        """Memoizes `compute(self)`, for results that several visualizations share."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        result: T = self._results[compute]
        return result


class Visualization(Definition):
    """A client's request for one visualization, with its options as fields."""

    period: ClassVar[float] = 0  # minimum seconds between two renders while the run plays
    is_static: ClassVar[bool] = False  # True if the result depends only on the spec
    uses_trajectory: ClassVar[bool] = False
    type: str

    def supports_spec(self, spec: Spec) -> bool:
        """Returns whether this visualization applies to `spec`. It must be fast, and must not load data."""
        raise NotImplementedError

    def has_same_inputs(self, old_spec: Spec, new_spec: Spec) -> bool:
        """Returns whether the result for `old_spec` is known to be valid for `new_spec`, in any state."""
        return False

    def draw(self, render_context: RenderContext[Any]) -> VisualizationData | None:
        """Returns the data to display, or None if the previous result is still valid.

        It must not return None if `render_context.full_resolution` is set.
        """
        raise NotImplementedError

    def get_named_arrays(self, data: VisualizationData) -> dict[str, Array]:
        """The arrays of `data`, keyed by their names in a frame."""
        return {f"{self.type}.{part}" if part else self.type: array for part, array in data.arrays.items()}


class DatasetVisualization(Visualization):
    """Depends only on a network's data, so it is not rendered again after an edit of another setting."""

    is_static = True

    def has_same_inputs(self, old_spec: Spec, new_spec: Spec) -> bool:
        return (
            isinstance(old_spec, NetworkSpec)
            and isinstance(new_spec, NetworkSpec)
            and (old_spec.seed, old_spec.dtype, old_spec.data)
            == (new_spec.seed, new_spec.dtype, new_spec.data)
        )


class NetworkVisualization(Visualization):
    """Supports any `NetworkSpec`."""

    needs_examples: ClassVar[bool] = True  # if False, it also supports an empty hand-drawn dataset

    def supports_spec(self, spec: Spec) -> bool:
        return isinstance(spec, NetworkSpec) and (spec.data.info.count > 0 or not self.needs_examples)
