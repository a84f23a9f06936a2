"""The server's end of a run that is training in its owner's browser.

The server keeps a paused copy of the run under the same id. It asks the page for a checkpoint when a request
needs the current state, and for a preview while the teacher's dashboard is open. Otherwise the link is idle.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Collection
from time import monotonic
from typing import Any

from .checkpoint_jobs import read_checkpoint_file
from .controller import RunController
from .preview import RemotePreview

CHECKPOINT_TIMEOUT_SECONDS = 8
PREVIEW_INTERVAL_SECONDS = 0.9  # just under the dashboard's interval, so that each of its frames can ask


class BrowserLink:
    """The page answers each request with one binary message, in order."""

    def __init__(self, run: RunController, is_paused: bool) -> None:
        self.outgoing_messages: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()  # None closes it
        self.preview: RemotePreview | None = None
        self._run = run
        self._reply_handlers: deque[Callable[[bytes], None]] = deque()
        self._checkpoint_reply: asyncio.Future[bytes | None] | None = None
        self._checkpoint_lock = asyncio.Lock()
        self._next_preview_time = 0.0
        self._is_closed = self._is_recalled = False
        self.set_paused(is_paused)

    def set_paused(self, is_paused: bool) -> None:
        self.outgoing_messages.put_nowait({"type": "pause", "on": is_paused})

    def recall(self) -> None:
        """Tell the page to move the run back to the server."""
        if not self._is_recalled:
            self._is_recalled = True
            self.outgoing_messages.put_nowait({"type": "recall"})

    def close(self) -> None:
        self._is_closed = True
        self.outgoing_messages.put_nowait(None)
        self._resolve_checkpoint(None)

    def handle_reply(self, data: bytes) -> None:
        """Raises `LookupError` or `ValueError` if `data` was not requested or is a malformed preview."""
        self._reply_handlers.popleft()(data)

    def request_preview(self, visualization_types: Collection[str]) -> None:
        """Ask for a newer `preview`, unless one is recent or a request is still unanswered."""
        if not self._reply_handlers and monotonic() > self._next_preview_time:
            self._next_preview_time = monotonic() + PREVIEW_INTERVAL_SECONDS
            message = {
                "type": "preview",
                "pictures": list(visualization_types),
                "first": self.preview is None,
            }
            self._send_request(message, self._store_preview)

    async def synchronize_run(self) -> bool:
        """Replace the server's copy of the run with the browser's state. Return False on failure."""
        async with self._checkpoint_lock:
            if self._is_closed:
                return False
            # A request that timed out is still pending, so a silent page never accumulates requests.
            if self._checkpoint_reply is None:
                self._checkpoint_reply = asyncio.Future()
                self._send_request({"type": "checkpoint"}, self._resolve_checkpoint)
            reply = self._checkpoint_reply
            await asyncio.wait([reply], timeout=CHECKPOINT_TIMEOUT_SECONDS)
            if not reply.done() or (data := reply.result()) is None:
                return False
            saved_run = await read_checkpoint_file(self._run, data)
            if self._is_closed:  # the run may have moved back, with a later state
                return False
            await self._run.restore(saved_run)
            return True

    def _send_request(self, message: dict[str, Any], handle_reply: Callable[[bytes], None]) -> None:
        self._reply_handlers.append(handle_reply)
        self.outgoing_messages.put_nowait(message)

    def _resolve_checkpoint(self, data: bytes | None) -> None:
        if self._checkpoint_reply:
            self._checkpoint_reply.set_result(data)
            self._checkpoint_reply = None

    def _store_preview(self, frame: bytes) -> None:
        self.preview = RemotePreview(frame, self.preview)
