"""Routes with which the teacher manages rooms."""

from typing import Annotated, Self

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.i18n import _

from ..classroom.field_types import OriginUrl, Title
from ..classroom.qr_codes import render_qr_svg
from ..classroom.rooms import MAX_SEAT_COUNT, Room
from ..identity import Principal
from ..runs.engine_support import EngineChoice
from ..settings import is_loopback
from ..web.access_rules import (
    NO_STORE_HEADERS,
    REQUIRE_STAFF,
    REQUIRE_TEACHER,
    ClassroomDependency,
    CurrentUser,
    SettingsDependency,
)
from .openapi import describe_file_response

router = APIRouter(prefix="/api/rooms", tags=["classroom"], dependencies=[REQUIRE_TEACHER])

SeatCount = Annotated[int, Field(ge=1, le=MAX_SEAT_COUNT)]


class NewRoom(Model):
    name: Title
    seats: SeatCount = 300


class RoomChanges(Model):
    name: Title | None = None
    locked: bool | None = None
    roster_only: bool | None = None
    seats: SeatCount | None = None
    address: OriginUrl | None = None
    engine: EngineChoice | None = None


class Student(Model):
    id: str
    name: str
    seat: int | None
    joined: float
    external_id: str | None
    email: str | None
    section: str | None
    on_roster: bool

    @classmethod
    def from_user(cls, user: Principal, **extra_fields: str) -> Self:
        fields = {name: value for name, value in vars(user).items() if name in Student.model_fields}
        return cls(**fields, on_roster=user.roster_name is not None, **extra_fields)


class RoomResponse(Room):
    join_url: str | None
    reachable: bool
    students: list[Student]


class RoomSerializer:
    """Builds room responses for one request.

    Without `public_url`, join URLs use the request's origin if students can reach it.
    """

    def __init__(
        self, request: Request, classroom: ClassroomDependency, settings: SettingsDependency
    ) -> None:
        self._users, self._is_exposed = classroom.users, settings.is_exposed
        host = request.url.hostname or "localhost"
        is_routable = not is_loopback(host) and host not in ("0.0.0.0", "::")
        self._origin = settings.public_url or (str(request.base_url).rstrip("/") if is_routable else None)

    def get_origin(self, room: Room) -> str | None:
        return self._origin or room.address

    def get_join_url(self, room: Room) -> str | None:
        origin = self.get_origin(room)
        return origin and f"{origin}/join?code={room.code}"

    def serialize(self, room: Room) -> RoomResponse:
        students = [Student.from_user(student) for student in self._users.list_students(room.id)]
        return RoomResponse(
            **dict(room), join_url=self.get_join_url(room), reachable=self._is_exposed, students=students
        )


RoomSerializerDependency = Annotated[RoomSerializer, Depends()]


@router.get("", dependencies=[REQUIRE_STAFF])
async def list_rooms(
    user: CurrentUser, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> list[RoomResponse]:
    return [
        serializer.serialize(room) for room in classroom.rooms.list_all() if user.can_access_room(room.id)
    ]


@router.post("", status_code=201)
async def create_room(
    body: NewRoom, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> RoomResponse:
    return serializer.serialize(await classroom.rooms.create(body.name, body.seats))


@router.get("/{id}", dependencies=[REQUIRE_STAFF])
async def get_room(
    id: str, user: CurrentUser, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> RoomResponse:
    return serializer.serialize(classroom.rooms.find(id, user))


@router.patch("/{id}")
async def update_room(
    id: str, changes: RoomChanges, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> RoomResponse:
    """Update a room. Locking it or reducing `seats` does not remove students who have already joined."""
    return serializer.serialize(await classroom.rooms.update(id, **changes.model_dump(exclude_none=True)))


@router.post("/{id}/code")
async def regenerate_join_code(
    id: str, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> RoomResponse:
    """Replace the join code. The old code stops working, but students who have joined keep their access."""
    return serializer.serialize(await classroom.rooms.update(id, code=classroom.rooms.generate_unused_code()))


@router.get(
    "/{id}/qr.svg",
    response_class=Response,
    responses=describe_file_response("image/svg+xml"),
    dependencies=[REQUIRE_STAFF],
)
async def get_qr_code(
    id: str, user: CurrentUser, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> Response:
    if (url := serializer.get_join_url(classroom.rooms.find(id, user))) is None:
        raise HTTPException(409, _("The server's address is unknown. Set the room's address first."))
    return Response(render_qr_svg(url), media_type="image/svg+xml", headers=NO_STORE_HEADERS)


@router.delete("/{id}", status_code=204)
async def delete_room(id: str, classroom: ClassroomDependency) -> None:
    """Delete a room, its students and all their work."""
    await classroom.rooms.delete(id)
