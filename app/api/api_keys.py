"""API keys for external tools. A key grants access to the lab routes only."""

from fastapi import APIRouter, HTTPException

from glassnet.core.definition import Model
from glassnet.core.i18n import _

from ..classroom.field_types import Name
from ..web.access_rules import REQUIRE_TEACHER, ClassroomDependency

router = APIRouter(prefix="/api/keys", tags=["classroom"], dependencies=[REQUIRE_TEACHER])


class NewApiKey(Model):
    name: Name


class ApiKey(Model):
    id: str
    name: str
    created: float


class IssuedApiKey(ApiKey):
    key: str


@router.get("")
async def list_keys(classroom: ClassroomDependency) -> list[ApiKey]:
    return [ApiKey(id=tool.id, name=tool.name, created=tool.joined) for tool in classroom.users.list_tools()]


@router.post("", status_code=201)
async def issue_key(body: NewApiKey, classroom: ClassroomDependency) -> IssuedApiKey:
    """Create an API key. The key appears in this response only and cannot be retrieved later."""
    tool, key = await classroom.users.add("tool", body.name)
    return IssuedApiKey(id=tool.id, name=tool.name, created=tool.joined, key=key)


@router.delete("/{id}", status_code=204)
async def revoke_key(id: str, classroom: ClassroomDependency) -> None:
    """Revoke an API key. Its WebSockets are closed and its runs are deleted."""
    tool = next((tool for tool in classroom.users.list_tools() if tool.id == id), None)
    if tool is None:
        raise HTTPException(404, _("Key not found. Reload the page."))
    await classroom.users.remove(tool)
