"""Hosts runs in the browser, with the server's own controller, scheduler and subscriber.

static/js/engine/worker.ts calls this module, which imports nothing from Pyodide and so also runs natively.
"""

import asyncio
from collections.abc import Awaitable, Buffer, Callable
from typing import Any, NoReturn

from glassnet.core.errors import InputError
from glassnet.core.runs.spec import read_spec

from ..runs import messages
from ..runs.checkpoint_file import BACKUP_STATE_BYTES, TRANSFER_STATE_BYTES, decode_checkpoint_file
from ..runs.checkpoint_jobs import export_checkpoint_file
from ..runs.controller import INTERNAL_ERROR_MESSAGE, RunController, TrainingPausedError
from ..runs.engine_support import can_run_in_browser
from ..runs.preview import LocalPreview, PreviewEncoder
from ..runs.session import RunSession
from ..runs.subscriber import Subscriber, build_default_visualizations
from ..runs.timeline import Timeline
from ..runs.worker_tasks import to_json_string
from ..validation_errors import ErrorBody
from ..workers.scheduler import Account, Scheduler

CHECKPOINT_BYTES_PER_RUN = 16 * 2**20
PACED_SLICE_SECONDS = 0.06  # long enough to make up for the frames that a slow visualization delayed


class ServerRequiredError(Exception):
    """A command needs something that only the server has."""


def _reject_upload(upload_id: str) -> NoReturn:
    raise ServerRequiredError


class InlinePool:
    """Executes jobs on the event loop. The page stays responsive, because that loop is in a Web Worker."""

    count, are_ready = 1, True

    def __init__(self, yield_control: Callable[[], Awaitable[object]] = lambda: asyncio.sleep(0)) -> None:
        """`yield_control` is awaited before each job, so that pending messages are handled first."""
        self._yield_control = yield_control

    async def run[T](self, function: Callable[..., T], *arguments: Any) -> T:
        await self._yield_control()
        return function(*arguments)

    def close(self) -> None:
        pass


class PortConnection:
    """A subscriber's connection to the page, over a message port."""

    def __init__(self, send: Callable[[bytes | str], None]) -> None:
        self.is_closed = False
        self._send = send
        self._messages: asyncio.Queue[str | None] = asyncio.Queue()

    def put_message(self, text: str | None) -> None:
        """None means that the page has disconnected."""
        self.is_closed |= text is None
        self._messages.put_nowait(text)

    async def receive_text(self) -> str | None:
        return await self._messages.get()

    async def send_json(self, document: Any) -> None:
        self._send(to_json_string(document))

    async def send_bytes(self, frame: bytes) -> None:
        self._send(frame)

    async def close(self, code: int) -> None:
        self.put_message(None)


class BrowserSubscriber(Subscriber):
    """Disconnects instead of failing on a command that the server might be able to execute.

    The page then moves the run to the server, and resends the edits that were not acknowledged.
    """

    def __init__(self, connection: PortConnection, run: RunController, language: str) -> None:
        super().__init__(connection, run, language, _reject_upload)
        self._connection = connection
        self._requires_server = False

    def report_error(self, error: InputError) -> None:
        if error.template == INTERNAL_ERROR_MESSAGE:
            self._disconnect()
        else:
            super().report_error(error)

    def _describe_failure(self, error: Exception) -> ErrorBody:
        if isinstance(error, InputError):
            return super()._describe_failure(error)
        self._disconnect()
        return ErrorBody(detail=repr(error), message="", sheets=None)

    async def _execute_command(self, message: messages.RunMessage) -> None:
        if self._requires_server or (
            isinstance(message, messages.Edit) and not can_run_in_browser(message.spec)
        ):
            raise ServerRequiredError
        await super()._execute_command(message)

    def _disconnect(self) -> None:
        self._requires_server = True
        self._connection.put_message(None)


class BrowserRun:
    def __init__(self, scheduler: Scheduler, language: str) -> None:
        session = RunSession(
            scheduler, Account(""), lambda: CHECKPOINT_BYTES_PER_RUN, lambda size_bytes: None
        )
        session.min_paced_slice_seconds = PACED_SLICE_SECONDS
        self.controller = RunController("", session, self._check_may_train)
        self._language, self._is_paused = language, False
        self._connection: PortConnection | None = None
        self._subscription_lock = asyncio.Lock()
        self._preview_encoder = PreviewEncoder(LocalPreview(self.controller))

    def serve(self, visualization_types: str, send: Callable[[bytes | str], None]) -> asyncio.Task[None]:
        """Start to serve the page. `visualization_types` is comma-separated, as in the socket's URL."""
        self._connection = PortConnection(send)
        subscriber = BrowserSubscriber(self._connection, self.controller, self._language)

        async def serve_page() -> None:
            async with self._subscription_lock:
                await subscriber.serve_socket(build_default_visualizations(visualization_types.split(",")))

        return asyncio.create_task(serve_page())

    def receive(self, text: str | None = None) -> None:
        if self._connection:
            self._connection.put_message(text)

    async def export_checkpoint(self, is_final: bool) -> bytes:
        """With `is_final`, first wait until the page has disconnected and its commands are executed."""
        if not is_final:
            return await export_checkpoint_file(self.controller, BACKUP_STATE_BYTES)
        async with self._subscription_lock:
            await self.controller.pause()
            return await export_checkpoint_file(self.controller, TRANSFER_STATE_BYTES)

    def encode_preview(self, visualization_types: str, is_first: bool) -> bytes:
        """`is_first` means that the server holds no earlier preview."""
        if is_first:
            self._preview_encoder = PreviewEncoder(LocalPreview(self.controller))
        return self._preview_encoder.encode(visualization_types.split(","))

    async def set_paused(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if is_paused:
            await self.controller.pause_training()

    def close(self) -> None:
        self.controller.close()

    def _check_may_train(self) -> None:
        if self._is_paused:
            raise TrainingPausedError


class BrowserHost:
    def __init__(self, language: str, yield_control: Callable[[], Awaitable[object]]) -> None:
        self._scheduler, self._language = Scheduler(InlinePool(yield_control), _reject_upload), language

    async def warm_up(self) -> None:
        """Do the lazy initialization now, while the server still trains the run."""
        run = BrowserRun(self._scheduler, self._language)
        spec = read_spec({"kind": "network"})
        await run.controller.open(Timeline.from_spec(spec), 0)
        subscription = run.serve(",".join(spec.default_visualizations), lambda message: None)
        run.receive('{"type": "pause"}')
        run.receive(None)
        await subscription
        decode_checkpoint_file(await run.export_checkpoint(is_final=True))
        run.encode_preview("", is_first=True)

    async def open_run(self, checkpoint_file: Buffer) -> BrowserRun:
        run = BrowserRun(self._scheduler, self._language)
        await run.controller.restore(decode_checkpoint_file(bytes(checkpoint_file)))
        return run
