"""Sequence datasets. An example has shape `[time][features]`."""

from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..definition import define_setting
from ..i18n import _
from .dataset import Dataset, DatasetInfo, Standardize, TestFraction

Length = Annotated[
    int,
    define_setting(
        _("Sequence length"),
        _("How many bits the network reads before it answers. Only the first one matters."),
        (2, 200),
        log=True,
        ge=1,
        le=2000,
    ),
]
DistractorAmplitude = Annotated[
    float,
    define_setting(
        _("Distractor level"),
        _("The amplitude of the later bits. At 0 they are all zero, and at 1 they look just like the first."),
        (0, 1),
        ge=0,
        le=100,
    ),
]
Size = Annotated[
    int,
    define_setting(
        _("Sequences"), _("The total number of examples."), (100, 5000), log=True, ge=2, le=100_000
    ),
]


class FirstBit(Dataset):
    """Random bits, −1 or +1, come one at a time. After the last, the network must say what the first was."""

    label, group = _("Remember the first bit"), "sequences"
    name: Literal["first_bit"] = "first_bit"
    length: Length = 60
    distraction: DistractorAmplitude = 1.0
    size: Size = 1000
    test_share: TestFraction = 0.2
    standardize: Standardize = False

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(self.size, (self.length, 1), classes=2)

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        y = random.permutation(self.size) % 2
        distractors = self.distraction * random.choice([-1.0, 1.0], (self.size, self.length - 1))
        return np.column_stack([2 * y - 1, distractors])[..., None], y
