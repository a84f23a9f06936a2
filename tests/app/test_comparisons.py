"""Comparisons: several runs that train in lockstep."""

import pytest

from tests.helpers.api_client import DIVERGING_CHANGES, SMALL_SPEC, RemoteRun, get_validation_error

MEMBER_SPECS = [
    SMALL_SPEC,
    SMALL_SPEC | {"seed": 1},
    SMALL_SPEC | {"batch_size": 7},
    SMALL_SPEC | {"batch_size": 50, "optimizer": {"type": "nesterov"}},
    SMALL_SPEC | {"data": {"name": "rings", "size": 1200}, "layers": [{"units": 6}, {"type": "dropout"}]},
]


def create_comparison_spec(runs, **fields):
    return {"kind": "comparison", "runs": runs, **fields}


def get_member_weights(member_index, run):
    prefix = f"{member_index}/"
    return {
        name.removeprefix(prefix): values
        for name, values in run.get_weights().items()
        if name.startswith(prefix)
    }


def test_each_member_matches_single_run_bitwise(server):
    comparison_run = RemoteRun(server, create_comparison_spec(MEMBER_SPECS))
    comparison_run.train(steps=47)
    members = comparison_run.train(steps=10 * 60 - 47)["members"]
    for i, spec in enumerate(MEMBER_SPECS):
        single_run = RemoteRun(server, spec, epochs=10)
        assert get_member_weights(i, comparison_run) == single_run.get_weights()
        assert members[i] == {key: single_run.get()[key] for key in ("state", "step", "epoch", "metrics")}


def test_members_with_different_batch_sizes_stay_synchronized_within_epoch(server):
    run = RemoteRun(
        server, create_comparison_spec([SMALL_SPEC | {"batch_size": size} for size in (5, 25, 50)])
    )
    assert [member["step"] for member in run.train(steps=5)["members"]] == [5, 1, 0]
    assert [member["step"] for member in run.train(steps=5)["members"]] == [10, 2, 1]


def test_other_members_continue_when_one_diverges_or_finishes(server):
    member_specs = [SMALL_SPEC | DIVERGING_CHANGES, SMALL_SPEC | {"target": {"epoch": 3}}, SMALL_SPEC]
    run = RemoteRun(server, create_comparison_spec(member_specs), epochs=100)
    members = run.get()["members"]
    assert [member["state"] for member in members] == ["diverged", "finished", "paused"]
    assert [member["epoch"] for member in members[1:]] == [3, 100]
    with run.subscribe() as subscriber:
        subscriber.receive_frame()
    assert len(subscriber.history) == 101
    assert (
        subscriber.history[-1][subscriber.setup["columns"].index("2.test_loss")]
        == members[2]["metrics"]["test_loss"]
    )


@pytest.mark.parametrize(
    ("change", "state"), [(DIVERGING_CHANGES, "diverged"), ({"target": {"epoch": 4}}, "finished")]
)
def test_comparison_ends_when_last_member_ends(server, change, state):
    run = RemoteRun(server, create_comparison_spec([SMALL_SPEC | change, SMALL_SPEC | change | {"seed": 1}]))
    report = run.train(epochs=1000)
    assert (report["state"], {member["state"] for member in report["members"]}) == (state, {state})
    assert report["epoch"] < 100


def test_edited_comparison_continues_seeks_and_replays(server):
    run = RemoteRun(server, create_comparison_spec(MEMBER_SPECS[:3]), epochs=4)
    earlier_weights = run.get_weights()
    run.train(steps=3)
    assert run.edit(runs=[spec | {"batch_size": 3} for spec in MEMBER_SPECS[:3]])["epoch"] == 4
    assert {member["epoch"] for member in run.train(epochs=5)["members"]} == {9}
    assert run.replay().get_weights() == run.get_weights()
    run.seek(4)
    assert run.get_weights() == earlier_weights


def test_frame_has_per_member_and_shared_visualizations(server):
    with RemoteRun(server, create_comparison_spec(MEMBER_SPECS[:2])).subscribe() as subscriber:
        assert {"members.0.boundary", "members.1.boundary"} < set(subscriber.receive_frame().arrays)
        frame = subscriber.execute("watch", pictures=[{"type": "first", "of": [{"type": "points"}]}])
    assert frame.arrays["first.0.points.x"].shape == (100, 2)
    assert frame.metadata["info"]["first"][0]["points"]["classes"] == 2
    assert frame.metadata["gone"] == ["members"]


@pytest.mark.parametrize(
    ("runs", "field"),
    [
        ([], "runs"),
        ([SMALL_SPEC] * 65, "runs"),
        ([create_comparison_spec([SMALL_SPEC])], "runs"),
        ([SMALL_SPEC | {"layers": [{"units": 1024}] * 2}] * 8, "runs"),
        ([SMALL_SPEC, SMALL_SPEC | {"batch_size": 0}], "runs.1.batch_size"),
    ],
    ids=["empty", "many", "nested", "large", "faulty"],
)
def test_invalid_comparison_is_rejected(server, runs, field):
    assert get_validation_error(server, "/api/runs", create_comparison_spec(runs)).startswith(field + ":")


def test_invalid_member_is_not_also_reported_as_missing(server):
    assert "runs:" not in get_validation_error(
        server, "/api/runs", create_comparison_spec([SMALL_SPEC | {"batch_size": 0}])
    )
