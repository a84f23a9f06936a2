"""Hidden test sets: examples that score a submission, and that no student's run can load.

Synthetic data is sampled again for each network. An upload and a bundled image set have only a finite reserve
of examples, so scores on those must be withheld while students can still submit.
"""

from collections.abc import Sequence
from hashlib import blake2b
from math import prod

import numpy as np

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.images import ImageDataset, load_bundled_images
from glassnet.core.data.neuron_datasets import LinearlySeparable
from glassnet.core.data.sequences import FirstBit
from glassnet.core.data.split import as_batch
from glassnet.core.data.synthetic import SyntheticDataset
from glassnet.core.data.tabular import Upload
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import EVALUATION_CHUNK_SIZE, MAX_EVALUATION_COST_US
from glassnet.core.tables.table import Table

from .grader import Task, is_editable_path

HIDDEN_METRICS = "test_accuracy", "test_loss"
SAMPLED_POINT_COUNT = 10_000
SAMPLED_SEQUENCE_COUNT = 2000
MIN_UNUSED_IMAGE_COUNT = 400  # half of the unused images are hidden
HIDDEN_ROW_FRACTION = 0.2
MIN_ROW_COUNT = 100
# Fields of `data` that students may change, because they affect neither the hidden examples nor their labels.
ENCODING_FIELDS = {"inputs", "standardize", "near_constant", "test_share", "validation_share"}


class HiddenSet(Model):
    """The secrets that select an assignment's hidden examples. No response includes them."""

    seed: int
    upload: str | None = None  # the teacher's whole table, of which the spec has the visible rows


def has_finite_holdout(spec: Spec) -> bool:
    return isinstance(spec, NetworkSpec) and isinstance(spec.data, Upload | ImageDataset)


def check_hidden_test(task: Task, are_rows_hidden: bool = False) -> None:
    """Raise `InputError` unless `task` can be scored on examples that its students cannot get.

    `are_rows_hidden` means that the task's table is already the copy without the hidden rows.
    """
    spec = task.spec
    if not (isinstance(spec, NetworkSpec) and task.goal and task.goal.metric in HIDDEN_METRICS):
        error_message = _(
            "A hidden test set needs a supervised network, and a goal on test accuracy or test loss. Change"
            " the goal, or turn the hidden test set off."
        )
        raise InputError("hidden_test", error_message)
    data = spec.data
    if not are_rows_hidden:
        _check_dataset(data)
    safe_fields = set(ENCODING_FIELDS)
    if not has_finite_holdout(spec):
        safe_fields |= {"size", "noise"}
    elif isinstance(data, Upload) and data.missing == "impute":
        safe_fields.add("columns")
    locked_paths = [f"data.{name}" for name in type(data).model_fields if name not in safe_fields]
    locked_paths.append("kind")
    if isinstance(data, ImageDataset):
        locked_paths.append("weights")  # they could have been trained on all the images
    for path in locked_paths:
        if is_editable_path(path, task.open):
            error_message = _("With a hidden test set, students must not change {path}. Remove it from open.")
            raise InputError("hidden_test", error_message, path=path)


def _check_dataset(data: Dataset) -> None:
    if isinstance(data, ImageDataset):
        max_size = type(data).model_fields["size"].default - MIN_UNUSED_IMAGE_COUNT
        if data.size > max_size:
            error_message = _(
                "The hidden test set comes from images that the assignment does not use. Lower the number of"
                " images from {count} to at most {max}, or turn the hidden test set off."
            )
            raise InputError("hidden_test", error_message, count=data.size, max=max_size)
    elif isinstance(data, Upload):
        if data.info.count < MIN_ROW_COUNT:
            error_message = _(
                "A hidden test set needs a table of at least {min} usable rows, and this one has {count}."
                " Add rows, or turn the hidden test set off."
            )
            raise InputError("hidden_test", error_message, min=MIN_ROW_COUNT, count=data.info.count)
    # Each sample of `LinearlySeparable` has its own boundary, so a second sample has another distribution.
    elif not isinstance(data, SyntheticDataset | FirstBit) or isinstance(data, LinearlySeparable):
        error_message = _(
            "Students can see every example of this dataset, so none can be hidden. Use a synthetic dataset"
            " or upload a table, or turn the hidden test set off."
        )
        raise InputError("hidden_test", error_message)


def select_table_rows(table: Table, upload_id: str, *, hidden: bool) -> Table:
    """Return the hidden or the visible rows of an upload.

    The partition depends only on `upload_id`, so one assignment never shows rows that another hides. Both
    parts keep the column metadata, so they are encoded alike.
    """
    outline = table.outline
    # The rows of the preview stay visible.
    candidates = np.arange(len(outline.preview), outline.rows - len(outline.last_rows))
    random = rng.create_generator(_hash_to_seed(upload_id.encode()), "hidden rows")
    is_hidden = np.zeros(outline.rows, bool)
    is_hidden[random.permutation(candidates)[: round(HIDDEN_ROW_FRACTION * outline.rows)]] = True
    values = table.values[:, is_hidden == hidden]
    return Table.from_columns(outline.model_copy(update={"rows": values.shape[1]}), list(values))


@np.errstate(all="ignore")
def compute_hidden_metrics(task: Task, hidden_set: HiddenSet, spec: Spec, state: State) -> dict[str, float]:
    """Evaluate a run that meets the task's constraints. Call it in a worker."""
    assert isinstance(spec, NetworkSpec) and isinstance(task.spec, NetworkSpec)
    state = spec.get_continuation_state(state)
    x, y = _load_hidden_examples(task.spec.data, hidden_set, spec.data, state.arrays["theta"])
    if spec.layout.estimate_cost_us(len(x)) > 2 * MAX_EVALUATION_COST_US:
        error_message = _("The network is too large to evaluate on the hidden test set. Use smaller layers.")
        raise InputError("layers", error_message)
    network, split, head = spec.build_network(state), spec.split, spec.output_head
    chunk_count = min(len(x), 1 + len(x) * prod(spec.data.input_shape) // EVALUATION_CHUNK_SIZE)
    outputs = [
        network.compute_outputs(as_batch(split.encode(rows))) for rows in np.array_split(x, chunk_count)
    ]
    targets = as_batch(head.encode_targets(split.encode_targets(y)).astype(spec.dtype))
    metrics = head.compute_metrics(np.concatenate(outputs, -1), targets, {"test": len(x)})
    return {name: value.item() for name, value in metrics.items()}


def _load_hidden_examples(
    assigned_data: Dataset, hidden_set: HiddenSet, student_data: Dataset, theta: Array
) -> Sequence[Array]:
    random = rng.create_generator(hidden_set.seed, "hidden examples")
    if hidden_set.upload:
        table = select_table_rows(
            Upload.find_table({"id": hidden_set.upload}), hidden_set.upload, hidden=True
        )
        return Upload.model_validate(student_data.model_dump(), context=lambda _id: table).load_examples(
            random
        )
    if isinstance(assigned_data, ImageDataset):
        x, y = load_bundled_images(assigned_data.name)
        unused_indices = random.permutation(np.arange(assigned_data.size, len(x)))
        indices = unused_indices[: len(unused_indices) // 2]
        return x[indices], y[indices]
    # Each network gets its own sample, so a score says nothing about the examples of the next attempt, and
    # resubmitting a network repeats its score.
    random = np.random.default_rng([hidden_set.seed, _hash_to_seed(theta.tobytes())])
    count = SAMPLED_SEQUENCE_COUNT if isinstance(assigned_data, FirstBit) else SAMPLED_POINT_COUNT
    # The size is random too, because it alone determines the points of a spiral without noise.
    pool = assigned_data.model_copy(update={"size": int(random.integers(count, 2 * count))})
    return [values[:count] for values in pool.load_examples(random)]


def _hash_to_seed(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=16).digest())
