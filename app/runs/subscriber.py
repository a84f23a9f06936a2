"""One WebSocket subscription to a run.

Receiving, executing commands and sending are separate tasks, so none blocks another.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Coroutine, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from glassnet.core.errors import InputError
from glassnet.core.tables.registry import TableFinder
from glassnet.core.visualizations.base import Visualization

from ..validation_errors import ErrorBody, describe_error
from ..workers.document_parser import MAX_INLINE_PARSE_SECONDS, estimate_parse_seconds
from . import messages
from .controller import RunController, to_input_error
from .message_parser import parse_message
from .messages import RunMessage
from .timeline import WeightEdit

MAX_FRAMES_IN_FLIGHT = 2
SEND_TIMEOUT_SECONDS = 60
LARGE_FRAME_BYTES, LARGE_FRAME_DELAY_SECONDS = 2**24, 0.1
CLOSE_CODE_NOT_FOUND = 4404
INTERRUPTING_MESSAGES = messages.Pause, messages.Reset, messages.Seek  # these cancel a long step or seek
# These cancel only a seek with `onward`. A `str` is a large message that has not been parsed yet.
EDIT_MESSAGES = messages.Edit, messages.SetWeight, str


class Connection(Protocol):
    """A message channel to one client. Sending to a client that has disconnected does nothing."""

    @property
    def is_closed(self) -> bool: ...

    async def receive_text(self) -> str | None:
        """Return the next message, "" for a binary one, or None once the client has disconnected."""

    async def send_json(self, document: Any) -> None: ...
    async def send_bytes(self, frame: bytes) -> None: ...
    async def close(self, code: int) -> None: ...


class Subscriber:
    def __init__(
        self, socket: Connection, run: RunController, language: str, find_table: TableFinder | None = None
    ) -> None:
        self._find_table = find_table
        self.visualizations: Sequence[Visualization] = ()
        self.offscreen_types: Collection[str] = ()
        self._always_sent_types: Collection[str] = ()
        self._socket, self._run, self._language = socket, run, language
        self._frame_encoder = run.create_frame_encoder()
        self._command_queue: asyncio.Queue[RunMessage | ErrorBody | str] = asyncio.Queue(32)
        self._background_errors: list[ErrorBody] = []
        self._queued_counts: Counter[type] = Counter()  # queued messages by type
        self._handled_count = 0
        self._frames_in_flight = 0
        self._has_update = False
        self._is_executing = True
        self._wake_event = asyncio.Event()
        self._close_requested = asyncio.Event()

    def notify(self) -> None:
        self._has_update = True
        self._wake_event.set()

    def close_socket(self) -> None:
        self._close_requested.set()

    def report_error(self, error: InputError) -> None:
        self._background_errors.append(describe_error(error, self._language))
        self._wake_event.set()

    async def serve_socket(
        self, visualizations: Sequence[Visualization], always_sent_types: Collection[str] = ()
    ) -> None:
        """Serve until the client disconnects or stops reading, or the run is released.

        Every frame includes the visualizations in `always_sent_types`, until the client sends a `watch`
        message.
        """
        self.visualizations, self._always_sent_types = visualizations, always_sent_types
        self._run.listeners.append(self)
        try:
            # Render first, so that the first frame has every visualization.
            await self._run.render_requested()
            await self._run_tasks()
        finally:
            self._run.listeners.remove(self)
            self._run.update_requested_visualizations()

    async def _run_tasks(self) -> None:
        coroutines = (
            self._receive_messages(),
            self._process_commands(),
            self._send_frames(),
            self._close_requested.wait(),
        )
        tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
        try:
            done, __ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with suppress(TimeoutError):
                for task in done:
                    task.result()
                if self._close_requested.is_set():
                    await self._send_with_timeout(self._socket.close(CLOSE_CODE_NOT_FOUND))
        finally:
            for task in tasks:
                task.cancel()

    async def _receive_messages(self) -> None:
        while (text := await self._socket.receive_text()) is not None:
            # A large message is parsed in its turn, so that acknowledgements are still read meanwhile.
            is_large = estimate_parse_seconds(text) > MAX_INLINE_PARSE_SECONDS
            message = text if is_large else await self._parse_message(text)
            self._run.record_activity()
            if isinstance(message, messages.Ack):
                self._frames_in_flight = max(0, self._frames_in_flight - 1)
                if self._has_update:
                    self._wake_event.set()
            else:
                self._queued_counts[type(message)] += 1
                await self._command_queue.put(message)
                await asyncio.sleep(0)  # a burst of buffered messages must not block the event loop
        await self._command_queue.join()  # execute the commands that arrived before the disconnect

    async def _parse_message(self, text: str) -> RunMessage | ErrorBody:
        try:
            return await self._run.parse(partial(parse_message, text, self._language), text, self._find_table)
        except Exception as error:
            return self._describe_failure(error)

    def _describe_failure(self, error: Exception) -> ErrorBody:
        """Return the error body for `error`, and log it unless it is an `InputError`.

        The socket stays open, because after a close the client would reconnect and resend the same message.
        """
        if not isinstance(error, InputError):
            logging.getLogger("uvicorn.error").error("A socket message failed.", exc_info=error)
        return describe_error(to_input_error(error), self._language)

    async def _send_error(self, error: ErrorBody) -> None:
        await self._send_with_timeout(self._socket.send_json({"type": "error", **error.model_dump()}))

    async def _process_commands(self) -> None:
        while True:
            self._is_executing = False
            self.notify()
            message = await self._command_queue.get()
            self._is_executing = True
            self._queued_counts[type(message)] -= 1
            if isinstance(message, str):
                message = await self._parse_message(message)
            error_body = message if isinstance(message, ErrorBody) else await self._try_command(message)
            if error_body:
                await self._send_error(error_body)
            self._handled_count += 1
            self._command_queue.task_done()

    async def _try_command(self, message: RunMessage) -> ErrorBody | None:
        try:
            await self._execute_command(message)
        except Exception as error:
            return self._describe_failure(error)
        return None

    async def _execute_command(self, message: RunMessage) -> None:
        run = self._run
        match message:
            case messages.Play():
                if message.if_finished == "continue":
                    await run.suspend_target()
                elif message.if_finished == "restart" and run.is_finished:
                    run.check_may_train()
                    await run.reset()
                run.play(message.speed, message.fps)
            case messages.Pause():
                await run.pause()
            case messages.Step():
                await run.step(message.by == "batch", self._should_cancel)
            case messages.Reset():
                await run.reset()
            case messages.Edit():
                await run.edit(message.spec, message.restart)
            case messages.SetWeight():
                await run.set_weight(WeightEdit(name=message.name, index=message.index, value=message.value))
            case messages.Seek(onward=True):
                await run.seek_or_train(
                    message.epoch, lambda: self._should_cancel(*EDIT_MESSAGES), message.past_target
                )
            case messages.Seek():
                await run.seek(message.epoch, self._should_cancel)
            case messages.Watch():
                self.visualizations, self._always_sent_types = message.pictures, ()
                self.offscreen_types = message.offscreen
                await run.render_requested()

    def _should_cancel(self, *extra_types: type) -> bool:
        return (
            any(self._queued_counts[message_type] for message_type in (*INTERRUPTING_MESSAGES, *extra_types))
            or self._is_disconnected
        )

    @property
    def _is_disconnected(self) -> bool:
        return self._socket.is_closed

    async def _send_frames(self) -> None:
        while True:
            self._wake_event.clear()
            # A command gets one frame when it completes. Only a long command also gets progress frames.
            can_send = not self._is_executing or "progress" in self._run.summary
            if self._background_errors:
                await self._send_error(self._background_errors.pop(0))
            elif self._has_update and can_send and self._frames_in_flight < MAX_FRAMES_IN_FLIGHT:
                self._has_update = False
                self._frames_in_flight += 1
                summary = {
                    **self._run.summary,
                    **self._run.describe_engine_conditions(),
                    "handled": self._handled_count,
                }
                frame = self._frame_encoder.encode(summary, self.visualizations, self._always_sent_types)
                if (
                    len(frame) > LARGE_FRAME_BYTES
                ):  # sending copies it again, so serve the other sockets first
                    await asyncio.sleep(LARGE_FRAME_DELAY_SECONDS)
                await self._send_with_timeout(self._socket.send_bytes(frame))
            else:
                await self._wake_event.wait()

    async def _send_with_timeout(self, send_coroutine: Coroutine[Any, Any, None]) -> None:
        if self._is_disconnected:
            send_coroutine.close()
            return
        async with asyncio.timeout(SEND_TIMEOUT_SECONDS):  # a client may have stopped reading
            await send_coroutine


def build_default_visualizations(names: Iterable[str]) -> list[Visualization]:
    """Build the visualizations in `names`, skipping unknown types and types with required options."""
    visualization_classes = [
        visualization_class
        for name in dict.fromkeys(names)
        if (visualization_class := Visualization.get_variants().get(name))
    ]
    return [
        visualization_class.model_validate({})
        for visualization_class in visualization_classes
        if not any(field.is_required() for field in visualization_class.model_fields.values())
    ]
