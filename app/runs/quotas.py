"""Limits on run count and memory, per user, per quota group and for the whole server."""

from collections.abc import Callable
from typing import NamedTuple

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..identity import HOST_USER_ID, Principal

MB = 2**20
MAX_RUN_COUNT = 5000
MAX_TOTAL_RUN_BYTES = 2048 * MB
USER_LIMITS_BY_ROLE = {
    "student": (32, 256 * MB),
    "assistant": (128, 256 * MB),
    "guest": (128, 256 * MB),
    "tool": (200, 512 * MB),
}

USER_QUOTA_MESSAGE = _(
    "Your runs have reached your quota on this server. Close some tabs, or use a smaller network."
)
GROUP_QUOTA_MESSAGE = _(
    "Your group's runs have reached its quota on this server. Close some tabs, or try again later."
)
SERVER_QUOTA_MESSAGE = _("The server has reached its run limit. Delete some runs, or try again later.")


class RunQuotaError(InputError):
    """A new or enlarged run would exceed a quota."""


class Quota(NamedTuple):
    applies_to: Callable[[Principal], bool]
    max_runs: int
    max_bytes: int
    error_message: str


def list_quotas(user: Principal) -> list[Quota]:
    """Return every quota that applies to the runs of `user`, narrowest first."""
    server_quota = Quota(lambda other: True, MAX_RUN_COUNT, MAX_TOTAL_RUN_BYTES, SERVER_QUOTA_MESSAGE)
    if user.id == HOST_USER_ID:
        return [server_quota]
    max_runs, max_bytes = USER_LIMITS_BY_ROLE[user.role]
    return [
        Quota(lambda other: other.id == user.id, max_runs, max_bytes, USER_QUOTA_MESSAGE),
        Quota(
            lambda other: other.quota_group == user.quota_group,
            MAX_RUN_COUNT // 2,
            MAX_TOTAL_RUN_BYTES // 2,
            GROUP_QUOTA_MESSAGE,
        ),
        server_quota,
    ]
