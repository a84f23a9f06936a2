"""Access rules for routes, and dependencies that provide the current user.

`AuthMiddleware` enforces the rules.
"""

from dataclasses import dataclass
from typing import Annotated, get_args

from fastapi import Depends, Response
from starlette.requests import HTTPConnection

from glassnet.core.i18n import _

from ..classroom.service import Classroom
from ..identity import Principal, Role
from ..settings import Settings

# `STUDENT_COOKIE` holds the session token of a student or an assistant.
TEACHER_COOKIE, STUDENT_COOKIE, GUEST_COOKIE = "glassnet_teacher", "glassnet_student", "glassnet_guest"
COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600
NO_STORE_HEADERS = {"Cache-Control": "no-store"}


@dataclass(frozen=True)
class AccessRule:
    roles: tuple[Role | None, ...]  # None means an anonymous user
    error_message: str = ""  # returned to users with any other role

    def is_allowed(self, user: Principal | None) -> bool:
        return (user.role if user else None) in self.roles

    async def __call__(self) -> None:
        """A no-op. Being callable makes a rule a FastAPI dependency, which can be attached to a route or a
        router.
        """


_JOIN_REQUIRED_MESSAGE = _(
    "Join a room first, at /join. An API client sends its key in Authorization: Bearer."
)

ALLOW_ANYONE = Depends(AccessRule((*get_args(Role), None)))
REQUIRE_LAB_ACCESS = Depends(AccessRule(get_args(Role), _JOIN_REQUIRED_MESSAGE))
# Here and in `REQUIRE_STAFF`, the route must check `Principal.can_access_room`.
REQUIRE_TEACHER_OR_STUDENT = Depends(AccessRule(("teacher", "assistant", "student"), _JOIN_REQUIRED_MESSAGE))
REQUIRE_STUDENT = Depends(
    AccessRule(("student",), _("Only a student can do this. Join a room first, at /join."))
)
REQUIRE_STAFF = Depends(
    AccessRule(
        ("teacher", "assistant"), _("Only the teacher or an assistant can do this. Sign in at /teach.")
    )
)
REQUIRE_TEACHER = Depends(AccessRule(("teacher",), _("Only the teacher can do this. Sign in at /teach.")))


async def _get_user(connection: HTTPConnection) -> Principal | None:
    user: Principal | None = connection.scope["user"]
    return user


async def _get_classroom(connection: HTTPConnection) -> Classroom:
    classroom: Classroom = connection.app.state.classroom
    return classroom


async def _get_settings(connection: HTTPConnection) -> Settings:
    settings: Settings = connection.app.state.settings
    return settings


async def _forbid_caching(response: Response) -> None:
    response.headers.update(NO_STORE_HEADERS)


FORBID_CACHING = Depends(_forbid_caching)  # for responses that contain a secret
OptionalUser = Annotated[Principal | None, Depends(_get_user)]
CurrentUser = Annotated[Principal, Depends(_get_user)]  # valid under any rule except ALLOW_ANYONE
ClassroomDependency = Annotated[Classroom, Depends(_get_classroom)]
SettingsDependency = Annotated[Settings, Depends(_get_settings)]


def get_bearer_secret(connection: HTTPConnection) -> str | None:
    """Return the Bearer credential, or None. Other schemes, such as a proxy's Basic, are ignored."""
    scheme, __, secret = connection.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def set_cookie(response: Response, connection: HTTPConnection, name: str, secret: str) -> None:
    # A proxy may terminate TLS and hide the scheme, but the browser's Origin header still has it.
    secure = connection.headers.get("origin", connection.url.scheme).startswith("https")
    response.set_cookie(name, secret, COOKIE_MAX_AGE_SECONDS, httponly=True, samesite="lax", secure=secure)
