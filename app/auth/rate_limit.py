"""Rate-limits attempts to authenticate with a secret, including attempts that arrive in parallel."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from time import monotonic
from weakref import WeakValueDictionary

from starlette.requests import HTTPConnection

from glassnet.core.i18n import _

FAILURE_INTERVAL_SECONDS = 1 / 20
MAX_WAITING_PER_ADDRESS = 2000  # the largest room size, since a whole room may share one IP address
TOO_MANY_ATTEMPTS_MESSAGE = _("Too many sign-in attempts are waiting. Try again in a minute.")


class TooManyAttemptsError(Exception):
    """`MAX_WAITING_PER_ADDRESS` attempts from the caller's address are already waiting."""


def get_client_address(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


class AttemptLimiter:
    """Checks one attempt at a time, with a delay after each failure.

    The delay precedes the next check, so an attacker gains nothing by not waiting for responses. Correct
    attempts cause no delay, and IP addresses are served round-robin, so a class can still join quickly during
    an attack.
    """

    def __init__(self) -> None:
        self._next_check_time = 0.0
        self._lock = asyncio.Lock()
        self._address_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._waiting_counts: Counter[str] = Counter()

    async def check[T](
        self,
        connection: HTTPConnection,
        verify: Callable[[], T],
        is_disconnected: Callable[[], Awaitable[bool]] | None = None,
    ) -> T | None:
        """Return the result of `verify`, which is falsy on failure, or None if the client has
        disconnected.
        """
        address = get_client_address(connection)
        if self._waiting_counts[address] >= MAX_WAITING_PER_ADDRESS:
            raise TooManyAttemptsError
        self._waiting_counts[address] += 1
        try:
            async with self._address_locks.setdefault(address, asyncio.Lock()), self._lock:
                if is_disconnected and await is_disconnected():
                    return None
                await asyncio.sleep(max(0, self._next_check_time - monotonic()))
                if not (result := verify()):
                    self._next_check_time = monotonic() + FAILURE_INTERVAL_SECONDS
                return result
        finally:
            self._waiting_counts -= Counter([address])  # subtraction also removes a count of zero
