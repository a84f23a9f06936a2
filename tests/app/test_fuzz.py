"""Fuzz tests with mutated specs and random socket messages.

The seed is fixed; `--fuzz N` sets the example count.
"""

import json
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from glassnet.core.data.dataset import Dataset
from glassnet.core.nn.layer import Layer
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.spec import Spec, read_spec
from glassnet.core.visualizations.base import Visualization
from tests.helpers.api_client import SMALL_SPEC, RemoteRun

SMALL_DIGITS = {"size": 40, "name": "digits"}
BASE_SPECS = {
    **{kind: {"kind": kind} for kind in Spec.get_variants().keys() - {"comparison"}},
    "comparison": {"kind": "comparison", "runs": [SMALL_SPEC, SMALL_SPEC | {"seed": 1}]},
    "table": {"kind": "network", "data": {"name": "penguins"}},
    "drawing": {"kind": "network", "data": {"name": "drawn_curve", "points": [[0, 0], [1, 1]]}},
    "images": {"kind": "network", "data": SMALL_DIGITS, "layers": [{"type": "conv"}, {"type": "max_pool"}]},
}
VARIANT_NAMES = [name for family in (Dataset, Layer, Optimizer) for name in family.get_variants()]
NUMBERS = st.sampled_from([0, 1, -1, 2, 3, 0.5, 0.999, 1e-300, 1e6, 1e18, 2**63, 1e308])
UNUSUAL_VALUES = st.one_of(
    NUMBERS,
    st.sampled_from([None, True, "", [], {}, [[]], [0], "\ud800"]),
    st.sampled_from(VARIANT_NAMES),
    st.sampled_from(list(Dataset.get_variants())).map(lambda name: {"name": name}),
    st.sampled_from(list(Layer.get_variants())).map(lambda name: {"type": name}),
)


def list_key_paths(value, path=()):
    items = (
        value.items() if isinstance(value, dict) else enumerate(value[:4]) if isinstance(value, list) else ()
    )
    return [
        key_path for key, child in items for key_path in [(*path, key), *list_key_paths(child, (*path, key))]
    ]


@st.composite
def mutate_spec(draw, base_spec):
    """Draw a complete copy of `base_spec` with one or two values replaced.

    Unlike random JSON, most of these specs pass the first validation checks.
    """
    document = deepcopy(read_spec(base_spec).model_dump(mode="json"))
    for _ in range(draw(st.integers(1, 2))):
        *path, last_key = draw(st.sampled_from(list_key_paths(document)))
        parent = document
        for key in path:
            parent = parent[key]
        parent[last_key] = deepcopy(
            draw(NUMBERS if type(parent[last_key]) in (int, float) else UNUSUAL_VALUES)
        )
    return document


def create_fuzz_runner(request, multiplier, strategy):
    example_count = multiplier * request.config.getoption("--fuzz")
    options = {"derandomize": True, "deadline": None, "phases": [Phase.generate], "database": None}
    return lambda test: settings(
        max_examples=example_count, suppress_health_check=list(HealthCheck), **options
    )(given(strategy)(test))()


@pytest.fixture
def checked_server(server):
    log_offset = len(server.log.read_text())
    yield server
    assert "Traceback" not in server.log.read_text()[log_offset:], server.log.read_text()[log_offset:]


@pytest.mark.slow
@pytest.mark.parametrize("kind", sorted(BASE_SPECS))
def test_mutated_spec_is_rejected_or_runs_with_every_visualization(checked_server, kind, request):
    @create_fuzz_runner(request, 3, mutate_spec(BASE_SPECS[kind]))
    def check_example(document):
        headers = {"Content-Type": "application/json"}
        response = checked_server.api.post("/api/runs", content=json.dumps(document), headers=headers)
        assert response.status_code in (201, 422), response.text
        if response.is_success:
            with checked_server.subscribe(
                response.json()["id"], f"?pictures={','.join(Visualization.get_variants())}"
            ) as subscriber:
                subscriber.execute("step", by="batch")
                assert subscriber.errors == []
            checked_server.api.delete(f"/api/runs/{response.json()['id']}")


VISUALIZATIONS = st.fixed_dictionaries(
    {"type": st.sampled_from(list(Visualization.get_variants()))},
    optional={"cut": st.fixed_dictionaries({"axes": st.lists(st.integers(0, 7)), "at": st.lists(NUMBERS)})},
)


def build_message_strategy(type, **fields):
    return st.fixed_dictionaries({"type": st.just(type)}, optional=fields)


MESSAGES = st.one_of(
    build_message_strategy("play", speed=NUMBERS | st.none(), fps=NUMBERS),
    build_message_strategy("pause"),
    build_message_strategy("step", by=st.just("batch")),
    build_message_strategy("reset"),
    build_message_strategy("seek", epoch=NUMBERS, onward=st.booleans()),
    build_message_strategy(
        "edit",
        spec=st.sampled_from([BASE_SPECS[kind] for kind in sorted(BASE_SPECS)]) | mutate_spec(SMALL_SPEC),
        restart=UNUSUAL_VALUES,
    ),
    build_message_strategy(
        "weight", name=st.just("0.weight"), index=st.just([0, 0]) | UNUSUAL_VALUES, value=NUMBERS
    ),
    build_message_strategy("watch", pictures=st.lists(VISUALIZATIONS, max_size=4)),
    UNUSUAL_VALUES,
)


@pytest.mark.slow
def test_run_responds_after_any_message_sequence(checked_server, request):
    @create_fuzz_runner(request, 5, st.lists(MESSAGES, max_size=10))
    def check_example(messages):
        run = RemoteRun.create_small(checked_server)
        note(json.dumps(messages))
        with run.subscribe() as subscriber:
            for socket_message in messages:
                subscriber.send_text(json.dumps(socket_message))
            subscriber.execute("pause")  # without a pause, the edit would queue behind a long seek
            subscriber.execute("edit", spec=SMALL_SPEC, restart=True)
            subscriber.execute("reset")
            assert subscriber.execute("step").run["epoch"] == 1
        checked_server.api.delete(run.path)
