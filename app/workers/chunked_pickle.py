"""Pickles to and from a list of chunks, so that the event loop never copies a large message at once."""

import pickle
from collections import deque
from collections.abc import Iterable
from io import BufferedReader, RawIOBase
from types import SimpleNamespace
from typing import Any


def dump_chunks(value: Any) -> list[bytes]:
    """Pickle `value`. A large `bytes` object in it becomes a chunk without being copied."""
    chunks: list[bytes] = []
    # Protocol 5 would write an array as a view, which could change before it is sent.
    pickle.dump(value, SimpleNamespace(write=chunks.append), protocol=4)
    return chunks


def load_chunks(chunks: Iterable[bytes]) -> Any:
    """Unpickle `chunks`. In a thread, this can release the GIL after each chunk, unlike `pickle.loads`."""
    return pickle.load(BufferedReader(_ChunkReader(chunks)))


class _ChunkReader(RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = deque(memoryview(chunk) for chunk in chunks if chunk)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._chunks:
            return 0
        chunk = self._chunks.popleft()
        size = min(len(buffer), len(chunk))
        buffer[:size] = chunk[:size]
        if size < len(chunk):
            self._chunks.appendleft(chunk[size:])
        return size
