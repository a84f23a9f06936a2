"""After any sequence of commands, a run's timeline replays to the same state."""

from random import Random

import pytest
from numpy.testing import assert_array_equal

from tests.helpers.api_client import DIVERGING_CHANGES, SMALL_SPEC, RemoteRun

NETWORK = SMALL_SPEC | {
    "layers": [{"type": "dense", "units": 4}, {"type": "batch_norm"}, {"type": "tanh"}, {"type": "dropout"}]
}
UNSTABLE = SMALL_SPEC | DIVERGING_CHANGES | {"optimizer": {"type": "sgd", "learning_rate": 1.5}}
SURFACE = {"kind": "surface", "surface": {"name": "line"}, "batch_size": 7}
EDITABLE_WEIGHTS = {"network": ("0.bias", [1]), "surface": ("point", [0]), "comparison": ("none", [])}
SPECS = {
    "network": NETWORK,
    "unstable": UNSTABLE,
    "surface": SURFACE,
    "comparison": {"kind": "comparison", "runs": [NETWORK, UNSTABLE, SURFACE]},
}

pytestmark = pytest.mark.slow


def mutate_spec(spec, rng):
    if "runs" in spec:
        return spec | {
            "runs": [rng.choice([member_spec, mutate_spec(member_spec, rng)]) for member_spec in spec["runs"]]
        }
    optimizer_type, learning_rate = rng.choice(["sgd", "momentum", "adam"]), rng.choice([0.01, 0.1, 1])
    changes = [
        {"optimizer": {"type": optimizer_type, "learning_rate": learning_rate}},
        {"batch_size": rng.choice([3, 10, 50])},
        {"target": {"epoch": rng.randint(1, 12)}},
        {"data": spec["data"] | {"size": rng.choice([20, 160])}} if "data" in spec else {"seed": 1},
    ]
    return spec | rng.choice(changes)


def generate_command(spec, rng):
    name, index = EDITABLE_WEIGHTS[spec["kind"]]
    weighted_commands = [
        (2, {"type": "play", "speed": rng.choice([None, 4, 60])}),
        (1, {"type": "pause"}),
        (6, {"type": "step", "by": rng.choice(["epoch", "batch"])}),
        (4, {"type": "edit", "spec": mutate_spec(spec, rng)}),
        (2, {"type": "weight", "name": name, "index": index, "value": rng.choice([0, 0.5, 1e6])}),
        (2, {"type": "seek", "epoch": rng.choice([0, 1, 2, 4 * rng.random()])}),
        (0.3, {"type": "reset"}),
    ]
    return rng.choices(
        [message for _, message in weighted_commands], [weight for weight, _ in weighted_commands]
    )[0]


def assert_replays(server, run, subscriber):
    """Assert that the replay matches the run, and that `subscriber` holds no stale state."""
    replayed_run = run.replay()
    original, replayed, frame = run.get(), replayed_run.get(), subscriber.execute("pause")
    for field in "step", "at", "metrics":
        assert original[field] == replayed[field] == frame.run[field]
    assert original["spec"] == replayed["spec"] == subscriber.setup["spec"]
    assert replayed_run.get_weights() == run.get_weights()
    with replayed_run.subscribe() as new_subscriber:
        assert_array_equal(
            new_subscriber.receive_frame().arrays.get("boundary"), frame.arrays.get("boundary")
        )
    assert new_subscriber.history == [row for row in subscriber.history if row[0] <= original["step"]]
    server.api.delete(replayed_run.path)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spec_name", SPECS)
def test_timeline_replays_after_random_commands_on_two_sockets(server, spec_name, seed):
    rng, run = Random(seed), RemoteRun(server, SPECS[spec_name])
    with run.subscribe("?pictures=") as first_subscriber, run.subscribe() as second_subscriber:
        for _ in range(4):
            for _ in range(12):
                subscriber = rng.choice([first_subscriber, second_subscriber])
                rng.choice([subscriber.send, subscriber.execute])(**generate_command(SPECS[spec_name], rng))
            first_subscriber.execute("pause")
            second_subscriber.execute("pause")
            assert_replays(server, run, second_subscriber)
