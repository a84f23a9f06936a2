"""Messages that a client can send on a room's WebSocket."""

from typing import Annotated, Literal

from pydantic import Field

from glassnet.core.definition import Model

PageTitle = Annotated[str, Field(max_length=200)]
# Browsers resolve "//host" and "/\host" to another server, even with a tab or a line break in between.
RelativeUrl = Annotated[str, Field(pattern=r"^/([\w?#].*)?$", max_length=2**20)]


class PresenceUpdate(Model):
    type: Literal["here"]
    title: PageTitle = ""
    lab: str = Field("/", pattern=r"^/([\w-]+/?)*$", max_length=200)
    run: Annotated[str, Field(max_length=64)] | None = None
    visible: bool = True
    touched: bool = False


class SendLink(Model):
    type: Literal["send"]
    address: RelativeUrl | None
    title: PageTitle = ""


class PauseRoom(Model):
    type: Literal["pause"]
    on: bool = True


class SetPresenter(Model):
    type: Literal["lead"]
    on: bool = True


class RequestDashboardFrame(Model):
    type: Literal["look"]
    pictures: tuple[str, ...] = Field(("boundary", "points"), max_length=32)


RoomMessage = PresenceUpdate | SendLink | PauseRoom | SetPresenter | RequestDashboardFrame
