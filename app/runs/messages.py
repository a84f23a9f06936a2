"""Messages that a client can send on a run's WebSocket."""

from typing import Annotated, Literal

from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.runs.spec import Spec
from glassnet.core.visualizations.base import Visualization

from .controller import DEFAULT_FPS
from .timeline import WeightEdit


class Ack(Model):
    type: Literal["ack"]


class Play(Model):
    type: Literal["play"]
    speed: Annotated[float, Field(gt=0, le=1e6)] | None = 60
    fps: int = Field(DEFAULT_FPS, ge=1, le=60)
    if_finished: Literal["stay", "continue", "restart"] = "stay"


class Pause(Model):
    type: Literal["pause"]


class Step(Model):
    type: Literal["step"]
    by: Literal["epoch", "batch"] = "epoch"


class Reset(Model):
    type: Literal["reset"]


class Edit(Model):
    type: Literal["edit"]
    spec: Spec
    restart: bool = False


class SetWeight(WeightEdit):
    type: Literal["weight"]


class Seek(Model):
    type: Literal["seek"]
    epoch: float = Field(ge=0)
    onward: bool = False  # train up to an epoch beyond the timeline's end instead of rejecting it
    past_target: bool = False  # with `onward`: suspend a target that is reached on the way


class Watch(Model):
    type: Literal["watch"]
    pictures: tuple[Visualization, ...] = Field(max_length=32)
    # Types in `pictures` that are scrolled out of view. They are refreshed only while the run is paused.
    offscreen: tuple[Annotated[str, Field(max_length=100)], ...] = Field((), max_length=32)


RunMessage = Ack | Play | Pause | Step | Reset | Edit | SetWeight | Seek | Watch
