"""Limits how many browsers download the runtime at once, so that a class does not saturate its Wi-Fi."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from glassnet.core.i18n import _

from ..errors import UnavailableError

MAX_LEASE_COUNT = 4
MAX_QUEUE_LENGTH = 5000
MAX_WAIT_SECONDS = 25  # below the read timeout of common proxies
LEASE_SECONDS = 60  # a download may continue after this, but no longer delays the next one
RETRY_GRACE_SECONDS = 5  # how long a user keeps a position in the queue between two requests


@dataclass
class _LeaseRequest:
    granted: asyncio.Event = field(default_factory=asyncio.Event)
    is_claimed: bool = False  # the user has been told of the grant
    expiry: asyncio.TimerHandle | None = None


class DownloadLeases:
    """A first-in, first-out queue with one entry per user. Its first `MAX_LEASE_COUNT` users hold a lease.

    Users are identified by id, because a whole class can share one IP address.
    """

    def __init__(self) -> None:
        self._requests: dict[str, _LeaseRequest] = {}

    async def acquire(self, user_id: str, wait_seconds: float) -> bool:
        """Return whether the user holds a lease, waiting up to `wait_seconds` for one."""
        if user_id not in self._requests and len(self._requests) >= MAX_QUEUE_LENGTH:
            raise UnavailableError(_("Too many browsers are waiting to download. Try again in a moment."))
        request = self._requests.setdefault(user_id, _LeaseRequest())
        if not request.is_claimed:
            self._set_expiry(user_id, wait_seconds + RETRY_GRACE_SECONDS)
        self._grant_leases()
        with suppress(TimeoutError):
            async with asyncio.timeout(wait_seconds):
                await request.granted.wait()
        if self._requests.get(user_id) is not request or not request.granted.is_set():
            return False
        if not request.is_claimed:  # asking again does not extend a lease
            request.is_claimed = True
            self._set_expiry(user_id, LEASE_SECONDS)
        return True

    def release(self, user_id: str) -> None:
        """End the user's lease, or remove the user from the queue."""
        if (request := self._requests.pop(user_id, None)) and request.expiry:
            request.expiry.cancel()
        self._grant_leases()

    def _grant_leases(self) -> None:
        for request in islice(self._requests.values(), MAX_LEASE_COUNT):
            request.granted.set()

    def _set_expiry(self, user_id: str, seconds: float) -> None:
        request = self._requests[user_id]
        if request.expiry:
            request.expiry.cancel()
        request.expiry = asyncio.get_running_loop().call_later(seconds, self.release, user_id)
