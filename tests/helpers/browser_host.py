"""Runs the browser engine's Python host natively, in place of a page's Web Worker."""

import asyncio
import json

from glassnet.app.browser.host import BrowserHost
from tests.helpers.server import TIMEOUT_SECONDS, Frame, decode_frame


class HostedRun:
    """One run in a `BrowserHost`, behind a synchronous interface. It makes progress only during a call."""

    def __init__(self, checkpoint_file: bytes, visualization_types: str = "boundary,points,health") -> None:
        self._loop = asyncio.new_event_loop()
        self._messages: asyncio.Queue[bytes | str] = asyncio.Queue()
        self._sent_count = 0
        self.errors: list[str] = []

        async def open_run() -> None:
            self.run = await BrowserHost("en", lambda: asyncio.sleep(0)).open_run(checkpoint_file)
            self._subscription = self.run.serve(visualization_types, self._messages.put_nowait)

        self._loop.run_until_complete(open_run())
        self.first_frame = self._receive_frame()

    def execute(self, type: str, **fields: object) -> Frame | None:
        """Return the frame that acknowledges the command, or None if the host disconnects instead."""
        self.run.receive(json.dumps({"type": type, **fields}))
        self._sent_count += 1
        while (frame := self._receive_frame()) and frame.run["handled"] < self._sent_count:
            pass
        return frame

    def train_to_epoch(self, epoch: float) -> None:
        self.execute("seek", epoch=epoch, onward=True)

    def set_paused(self, is_paused: bool) -> None:
        self._loop.run_until_complete(self.run.set_paused(is_paused))

    def export_checkpoint(self) -> bytes:
        return self._loop.run_until_complete(self.run.export_checkpoint(is_final=False))

    def close(self) -> bytes:
        """Return the final checkpoint file."""
        self.run.receive(None)
        checkpoint_file = self._loop.run_until_complete(self.run.export_checkpoint(is_final=True))
        self._loop.close()
        return checkpoint_file

    def _receive_frame(self) -> Frame | None:
        while True:
            receive_task = self._loop.create_task(self._messages.get())
            tasks = [receive_task, self._subscription]
            self._loop.run_until_complete(
                asyncio.wait(tasks, timeout=TIMEOUT_SECONDS, return_when="FIRST_COMPLETED")
            )
            if receive_task.cancel():
                self._subscription.result()
                return None
            if isinstance(message := receive_task.result(), bytes):
                self.run.receive('{"type": "ack"}')
                return decode_frame(message)
            self.errors.append(json.loads(message)["detail"])
