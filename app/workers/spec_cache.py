"""Worker-side caches. Specs are keyed by digest, so each worker parses a spec and loads its data
only once.
"""

from collections.abc import Mapping
from hashlib import blake2b
from typing import NamedTuple

from cachetools import LRUCache
from pydantic_core import from_json

from glassnet.core.raw_json import dump_json
from glassnet.core.runs.spec import Spec, read_spec
from glassnet.core.tables.table import Table

MAX_INLINE_SPEC_BYTES = 4000  # a spec up to this size is sent with every job
SPEC_CACHE_BYTES = 64 * 2**20
TABLE_CACHE_BYTES = 192 * 2**20


class SerializedSpec(NamedTuple):
    digest: bytes
    text: bytes

    @classmethod
    def from_spec(cls, spec: Spec) -> SerializedSpec:
        return cls.from_json(dump_json(spec))

    @classmethod
    def from_json(cls, text: bytes) -> SerializedSpec:
        return cls(blake2b(text, digest_size=16).digest(), text)


class CacheMissError(Exception):
    """A worker's cache lacks a spec or an upload.

    For an upload, `args` holds its id; for a spec, `args` is empty.
    """


_spec_cache: LRUCache[bytes, Spec] = LRUCache(
    SPEC_CACHE_BYTES, getsizeof=lambda spec: min(spec.estimated_bytes, SPEC_CACHE_BYTES // 2)
)
_table_cache: LRUCache[str, Table] = LRUCache(
    TABLE_CACHE_BYTES, getsizeof=lambda table: len(table.cells or b"")
)


def cache_tables(attached_tables: Mapping[str, Table]) -> None:
    _table_cache.update({id: table for id, table in attached_tables.items() if id not in _table_cache})


def get_cached_table(attached_tables: Mapping[str, Table], id: str) -> Table:
    if (table := _table_cache.get(id) or attached_tables.get(id)) is None:
        raise CacheMissError(id)
    return table


def load_cached_spec(digest: bytes, attached_specs: Mapping[bytes, bytes]) -> Spec:
    if (spec := _spec_cache.get(digest)) is None:
        if digest not in attached_specs:
            raise CacheMissError
        spec = _spec_cache[digest] = read_spec(from_json(attached_specs[digest]))
    return spec
