"""A TCP proxy that limits bandwidth and adds latency.

Chromium's own throttling stalls on a page with many small files.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

CHUNK_BYTES = 2**14


class ThrottlingProxy:
    def __init__(self, port: int, bits_per_second: float, round_trip_seconds: float) -> None:
        self.port, self.bytes_per_second, self.one_way_seconds = (
            port,
            bits_per_second / 8,
            round_trip_seconds / 2,
        )
        self.busy_until = {"up": 0.0, "down": 0.0}  # all connections share the bandwidth

    async def handle_connection(
        self, client_reader: asyncio.StreamReader, client_writer: asyncio.StreamWriter
    ) -> None:
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(
            self.forward_stream("up", client_reader, server_writer),
            self.forward_stream("down", server_reader, client_writer),
        )

    async def forward_stream(
        self, direction: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        loop = asyncio.get_running_loop()
        with suppress(ConnectionError):
            while chunk := await reader.read(CHUNK_BYTES):
                send_end_time = self.busy_until[direction] = (
                    max(self.busy_until[direction], loop.time()) + len(chunk) / self.bytes_per_second
                )
                loop.call_at(send_end_time + self.one_way_seconds, write_if_open, writer, chunk)
                await asyncio.sleep(send_end_time - loop.time())
        loop.call_later(2 * self.one_way_seconds + 0.01, writer.close)


def write_if_open(writer: asyncio.StreamWriter, chunk: bytes) -> None:
    if not writer.is_closing():
        writer.write(chunk)


@contextmanager
def run_throttling_proxy(port: int, bits_per_second: float, round_trip_seconds: float) -> Iterator[str]:
    """Proxy the server on `port`, and yield the proxy's URL."""
    loop, proxy = asyncio.new_event_loop(), ThrottlingProxy(port, bits_per_second, round_trip_seconds)
    Thread(target=loop.run_forever, daemon=True).start()
    listener = asyncio.run_coroutine_threadsafe(
        asyncio.start_server(proxy.handle_connection, "127.0.0.1", 0), loop
    ).result()
    yield f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    loop.call_soon_threadsafe(listener.close)
