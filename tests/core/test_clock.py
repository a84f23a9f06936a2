from hypothesis import given, settings
from hypothesis import strategies as st

from glassnet.core.runs.clock import Clock, EpochPlan, is_log_spaced_index

deterministic_settings = settings(derandomize=True, database=None, deadline=None)
epoch_plans = st.integers(1, 40).flatmap(
    lambda size: st.builds(EpochPlan, st.just(size), st.integers(1, size))
)
# `position` may exceed the dataset size, as it can after an edit of the batch size or the dataset size.
clocks = st.builds(Clock, st.integers(0, 10**6), st.integers(0, 10**4), st.integers(0, 50))
step_counts = st.integers(0, 120)


def advance_step_by_step(epoch_plan, clock, steps):
    for _ in range(steps):
        position = min(clock.position, epoch_plan.example_count - 1) + epoch_plan.batch_size
        is_epoch_end = position >= epoch_plan.example_count
        clock = Clock(clock.step + 1, clock.epoch + is_epoch_end, 0 if is_epoch_end else position)
    return clock


@deterministic_settings
@given(epoch_plans, clocks, step_counts)
def test_multi_step_advance_matches_single_steps(epoch_plan, clock, steps):
    assert epoch_plan.advance_clock(clock, steps) == advance_step_by_step(epoch_plan, clock, steps)


@deterministic_settings
@given(epoch_plans, clocks)
def test_remaining_steps_end_epoch_exactly(epoch_plan, clock):
    assert advance_step_by_step(epoch_plan, clock, epoch_plan.count_remaining_steps(clock))[1:] == (
        clock.epoch + 1,
        0,
    )


@deterministic_settings
@given(epoch_plans, clocks, step_counts)
def test_fractional_epoch_round_trips_to_step(epoch_plan, clock, steps):
    assert (
        epoch_plan.count_steps_until(
            clock, epoch_plan.get_fractional_epoch(epoch_plan.advance_clock(clock, steps))
        )
        == steps
    )


@deterministic_settings
@given(epoch_plans, clocks, st.floats(-2, 5))
def test_steps_until_epoch_is_largest_count_without_overshoot(epoch_plan, clock, epoch_offset):
    target_epoch = max(0, epoch_plan.get_fractional_epoch(clock) + epoch_offset)
    steps, half_example_epochs = (
        epoch_plan.count_steps_until(clock, target_epoch),
        0.501 / epoch_plan.example_count,
    )
    assert steps >= 0
    assert (
        steps == 0
        or epoch_plan.get_fractional_epoch(epoch_plan.advance_clock(clock, steps))
        <= target_epoch + half_example_epochs
    )
    assert epoch_plan.get_fractional_epoch(epoch_plan.advance_clock(clock, steps + 1)) > target_epoch


@deterministic_settings
@given(st.sampled_from([1, 2, 8, 64]), st.integers(1, 6))
def test_each_doubling_of_run_length_adds_same_number_of_log_spaced_indices(density, doubling_count):
    start = density << doubling_count
    assert all(is_log_spaced_index(n, density) for n in range(2 * density))
    assert sum(is_log_spaced_index(n, density) for n in range(start, 2 * start)) == density


@deterministic_settings
@given(st.sampled_from([1, 2, 8, 64]), st.integers(0, 2000))
def test_halving_density_keeps_subset_of_log_spaced_indices(density, n):
    assert is_log_spaced_index(n, density) >= is_log_spaced_index(n, density // 2)
    assert is_log_spaced_index(0, density // 2)
