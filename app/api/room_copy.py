"""The route that copies a room for another term."""

from fastapi import APIRouter
from pydantic import Field

from glassnet.core.definition import Model

from ..classroom.assignment_models import Timestamp
from ..classroom.field_types import Title
from ..classroom.room_copy import copy_room
from ..web.access_rules import REQUIRE_TEACHER, ClassroomDependency
from .rooms import RoomResponse, RoomSerializerDependency

router = APIRouter(prefix="/api/rooms", tags=["classroom"], dependencies=[REQUIRE_TEACHER])


class RoomCopyRequest(Model):
    name: Title
    first_due_at: Timestamp | None = Field(
        None, description="The earliest due date in the copy. The others keep their distance from it."
    )


@router.post("/{id}/copy", status_code=201)
async def create_room_copy(
    id: str, body: RoomCopyRequest, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> RoomResponse:
    """Create a room with this room's assignments and shared tables, and without its students or assistants.

    Every assignment is open. Without `first_due_at`, none has a due date.
    """
    return serializer.serialize(
        await copy_room(classroom, classroom.rooms.find(id), body.name, body.first_due_at)
    )
