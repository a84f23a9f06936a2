"""Learning-rate schedules."""

from math import cos, pi
from typing import Annotated, Literal

from .definition import Definition, define_setting
from .i18n import _

DecayInterval = Annotated[
    int,
    define_setting(
        _("Decay interval"),
        _("The number of epochs between two decays of the learning rate."),
        (1, 1000),
        log=True,
        ge=1,
        le=10**9,
    ),
]
DecayFactor = Annotated[
    float,
    define_setting(
        _("Decay factor"),
        _("The factor that multiplies the learning rate at each decay."),
        (0.1, 1),
        gt=0,
        le=1,
    ),
]
Epochs = Annotated[
    int,
    define_setting(
        _("Epochs"),
        _("The epoch at which the learning rate reaches zero."),
        (10, 10_000),
        log=True,
        ge=1,
        le=10**9,
    ),
]


class Schedule(Definition):
    default_variant = "constant"

    def compute_factor(self, epoch: int) -> float:
        """The factor by which the learning rate is multiplied in `epoch`."""
        raise NotImplementedError


class Constant(Schedule):
    """The learning rate never changes."""

    label, formula = _("Constant"), (r"\eta_e = \eta",)
    type: Literal["constant"] = "constant"

    def compute_factor(self, epoch: int) -> float:
        return 1


class Step(Schedule):
    """The learning rate is reduced at regular intervals."""

    label, formula = _("Step decay"), (r"\eta_e = \eta \, f^{\lfloor e / n \rfloor}",)
    type: Literal["step"] = "step"
    every: DecayInterval = 100
    factor: DecayFactor = 0.5

    def compute_factor(self, epoch: int) -> float:
        return self.factor ** (epoch // self.every)


class Cosine(Schedule):
    """The learning rate falls to zero along half a cosine period, and stays there."""

    label, formula = _("Cosine annealing"), (r"\eta_e = \eta \, (1 + \cos(\pi e / n)) / 2",)
    type: Literal["cosine"] = "cosine"
    epochs: Epochs = 1000

    def compute_factor(self, epoch: int) -> float:
        return (1 + cos(pi * min(epoch / self.epochs, 1))) / 2
