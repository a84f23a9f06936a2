"""Routes with which the teacher manages a room's teaching assistants."""

from fastapi import APIRouter, HTTPException

from glassnet.core.i18n import _

from ..web.access_rules import REQUIRE_TEACHER, ClassroomDependency
from .api_keys import ApiKey, IssuedApiKey, NewApiKey

router = APIRouter(prefix="/api/rooms/{id}/assistants", tags=["classroom"], dependencies=[REQUIRE_TEACHER])


@router.get("")
async def list_assistants(id: str, classroom: ClassroomDependency) -> list[ApiKey]:
    assistants = classroom.users.list_assistants(classroom.rooms.find(id).id)
    return [
        ApiKey(id=assistant.id, name=assistant.name, created=assistant.joined) for assistant in assistants
    ]


@router.post("", status_code=201)
async def add_assistant(id: str, body: NewApiKey, classroom: ClassroomDependency) -> IssuedApiKey:
    """Add a teaching assistant. The key appears in this response only and cannot be retrieved later."""
    assistant, key = await classroom.users.add("assistant", body.name, classroom.rooms.find(id).id)
    return IssuedApiKey(id=assistant.id, name=assistant.name, created=assistant.joined, key=key)


@router.delete("/{assistant}", status_code=204)
async def revoke_assistant(id: str, assistant: str, classroom: ClassroomDependency) -> None:
    """Revoke an assistant's key, and sign them out on every device. The marks that they gave are kept."""
    user = classroom.users.get(assistant)
    if user is None or user not in classroom.users.list_assistants(id):
        raise HTTPException(404, _("Key not found. Reload the page."))
    await classroom.users.remove(user)
