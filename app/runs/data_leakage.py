"""Removes the test metrics of a run whose test set holds examples that it was trained on."""

from collections.abc import Mapping, Sequence
from math import nan

from glassnet.core.runs.metrics import is_held_out_metric

from .worker_tasks import SliceResult


def remove_test_metrics(result: SliceResult, metric_names: Sequence[str]) -> SliceResult:
    def mask(metrics: Mapping[str, float | None]) -> dict[str, float | None]:
        return {name: None if is_held_out_metric(name) else value for name, value in metrics.items()}

    snapshot, column_mask = result.snapshot, [False, False, *map(is_held_out_metric, metric_names)]
    members = [(status, clock, mask(metrics)) for status, clock, metrics in snapshot.members]
    return result._replace(
        snapshot=snapshot._replace(metrics=mask(snapshot.metrics), members=members),
        rows=[
            [nan if should_mask else value for should_mask, value in zip(column_mask, row, strict=True)]
            for row in result.rows
        ],
    )
