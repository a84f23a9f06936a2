"""One worker process with a dedicated socket.

In the standard library's pool all workers share one result pipe, so a worker that is killed while writing
blocks the pool forever. Here a worker's exit closes only its own socket.
"""

import asyncio
import gc
import os
import pickle
import signal
import socket
from contextlib import suppress
from importlib import import_module
from multiprocessing import Process, parent_process
from threading import Thread
from traceback import format_exc
from typing import Any

from .chunked_pickle import load_chunks

WARMUP_MODULE = "glassnet.app.runs.warmup"
LENGTH_PREFIX_BYTES = 8
STREAM_BUFFER_BYTES = 2**22
RESPONSE_CHUNK_BYTES = 2**21  # a larger response is read in chunks and unpickled in a thread


class WorkerDiedError(Exception):
    """The worker exited before it responded."""


class WorkerProcess:
    """A handle to one worker process, which starts on first use and restarts after it exits."""

    def __init__(self) -> None:
        self._process: Process | None = None
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    def start(self) -> None:
        self._socket, child_socket = socket.socketpair()
        with child_socket:
            process = Process(target=_serve_requests, args=[child_socket], daemon=True)
            process.start()
        self._process = process

    async def call(self, request: list[bytes]) -> Any:
        """Send `request`, the chunks of a pickled function with its arguments, and return the result.

        Only one call may be in progress at a time.
        """
        try:
            reader, writer = await self._ensure_connected()
            writer.writelines([sum(map(len, request)).to_bytes(LENGTH_PREFIX_BYTES), *request])
            size_bytes = int.from_bytes(await reader.readexactly(LENGTH_PREFIX_BYTES))
            chunks = [
                await reader.readexactly(min(RESPONSE_CHUNK_BYTES, size_bytes - offset))
                for offset in range(0, size_bytes, RESPONSE_CHUNK_BYTES)
            ]
        except (EOFError, OSError) as error:
            self.terminate()
            raise WorkerDiedError from error
        except asyncio.CancelledError:  # otherwise the next call would read this call's response
            self.terminate()
            raise
        result, traceback_text = (
            pickle.loads(chunks[0]) if len(chunks) == 1 else await asyncio.to_thread(load_chunks, chunks)
        )
        if traceback_text:
            raise result from RuntimeError(f"In a worker:\n{traceback_text}")
        return result

    def terminate(self) -> None:
        if self._process:
            self._process.kill()
            (self._streams[1] if self._streams else self._socket).close()
        self._process = self._streams = None

    async def _ensure_connected(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        if self._streams and (self._streams[0].at_eof() or self._streams[1].is_closing()):
            self.terminate()
        if self._process is None:
            self.start()
        self._streams = self._streams or await asyncio.open_connection(
            sock=self._socket, limit=STREAM_BUFFER_BYTES
        )
        return self._streams


def _serve_requests(parent_socket: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server handles Ctrl-C and terminates its workers
    Thread(target=_exit_with_parent, daemon=True).start()
    import_module(WARMUP_MODULE)
    configure_garbage_collector()

    parent_socket.setblocking(True)
    with suppress(ConnectionError), parent_socket.makefile("rwb") as stream:
        while length_prefix := stream.read(LENGTH_PREFIX_BYTES):
            response = _execute_request(stream.read(int.from_bytes(length_prefix)))
            stream.writelines([len(response).to_bytes(LENGTH_PREFIX_BYTES), response])
            stream.flush()


def _execute_request(request: bytes) -> bytes:
    from .pickling import dump_object  # it imports NumPy, which must not delay the workers' start

    try:
        function, arguments = pickle.loads(request)
        return dump_object((function(*arguments), None))
    except Exception as error:
        return pickle.dumps((error, format_exc()))


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(0)


def configure_garbage_collector() -> None:
    """Reduce the garbage collection frequency, because slices and frames create thousands of short-lived
    objects but few reference cycles.
    """
    gc.freeze()
    gc.set_threshold(20_000)
