"""Exposes a run to lesson formulas as a mapping whose values are computed on first access."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from glassnet.core import Run
from glassnet.core.arrays import Array
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.visualizations.base import RenderContext, Visualization

from ..grading.grader import compute_exact_metrics


class RunContext(Mapping[str, Any]):
    def __init__(self, spec: Spec, state: State, history: Mapping[str, Array] = {}) -> None:
        self.spec, self.state, self.history = spec, state, history

    @np.errstate(all="ignore")
    def render_visualization(self, type: str, **options: Any) -> dict[str, Any]:
        """Return the visualization's info and arrays in one dict. The main array has the key `values`."""
        visualization = Visualization.get_variants()[type].model_validate(options)
        data = visualization.draw(RenderContext(self.spec, self.state))
        assert data, "A full-resolution render always returns data"
        info = data.info if isinstance(data.info, dict) else {"info": data.info}
        return info | {array_name or "values": array for array_name, array in data.arrays.items()}

    @cached_property
    def _getters(self) -> dict[str, Callable[[], Any]]:
        spec, state = self.spec, self.state
        get_metrics = cache(partial(compute_exact_metrics, spec, state))
        getters: dict[str, Callable[[], Any]] = {
            **{name: partial(lambda name: get_metrics()[name], name) for name in spec.metric_names},
            **{
                name: partial(self.render_visualization, name)
                for name in _iter_default_visualization_types(spec)
            },
            "state": lambda: state.status,
            "epoch": lambda: state.clock.epoch,
            "best_epoch": lambda: (state.best or state).clock.epoch,
            "step": lambda: state.clock.step,
            "history": lambda: self.history,
            "weights": partial(spec.get_weights, state),
            "all_weights": self._flatten_weights,
            "members": self._list_members,
            "facts": lambda: spec.metadata,
            "spec": partial(spec.model_dump, mode="json"),
        }
        return {name: cache(getter) for name, getter in getters.items()}

    def _flatten_weights(self) -> Array:
        """Concatenate the entries of every weight matrix, excluding biases."""
        matrices = (array for array in self.spec.get_weights(self.state).values() if array.ndim > 1)
        return np.concatenate([matrix.ravel() for matrix in matrices])

    def _list_members(self) -> list[RunContext]:
        def get_member_history(prefix: str) -> dict[str, Array]:
            member_columns = (name for name in self.history if name.startswith(prefix) or "." not in name)
            return {name.removeprefix(prefix): self.history[name] for name in member_columns}

        pairs = zip(getattr(self.spec, "runs", ()), self.state.members, strict=True)
        return [RunContext(spec, state, get_member_history(f"{i}.")) for i, (spec, state) in enumerate(pairs)]

    def __getitem__(self, name: str) -> Any:
        return self._getters[name]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._getters)

    def __len__(self) -> int:
        return len(self._getters)


class LazyRunContext(RunContext):
    """The context of `spec` after training for `epochs` and `steps`.

    Training is deferred until a formula first reads the state or the history.
    """

    def __init__(self, spec: Spec, epochs: int, steps: int = 0) -> None:
        self.spec, self._epochs, self._steps = spec, epochs, steps

    @cached_property
    def _run(self) -> Run:
        return Run(self.spec).train(self._epochs, steps=self._steps)

    @cached_property
    def state(self) -> State:  # type: ignore[override]
        return self._run.state

    @cached_property
    def history(self) -> Mapping[str, Array]:  # type: ignore[override]
        return self._run.history


def _iter_default_visualization_types(spec: Spec) -> Iterator[str]:
    """Yield the visualization types that support `spec` and have no required options."""
    for name, visualization_class in Visualization.get_variants().items():
        needs_options = any(field.is_required() for field in visualization_class.model_fields.values())
        if not needs_options and visualization_class.model_validate({}).supports_spec(spec):
            yield name
