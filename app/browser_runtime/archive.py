"""Packs Python packages for Pyodide. The build runs this file too, so it has no dependencies."""

import marshal
import sys
from collections.abc import Mapping
from importlib.util import MAGIC_NUMBER
from io import BytesIO
from zipfile import ZipFile, ZipInfo

PYODIDE_PYTHON_VERSION = (3, 14)
# PEP 552: the flags 0b01 mark a hash-based file that is not checked against its source, so any hash works.
BYTECODE_HEADER = MAGIC_NUMBER + (0b01).to_bytes(4, "little") + bytes(8)


def create_archive(files: Mapping[str, bytes], strip_docstrings: bool = False) -> bytes:
    """Return a reproducible zip archive of `files`, with each module replaced by its bytecode.

    Bytecode is specific to a minor version of Python, so any version other than Pyodide's packs the sources.
    Entries are not compressed: gzip over the whole archive is smaller, and the browser decodes it natively.
    """
    can_compile = sys.version_info[:2] == PYODIDE_PYTHON_VERSION
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            if can_compile and name.endswith(".py"):
                code = compile(content, name, "exec", dont_inherit=True, optimize=2 * strip_docstrings)
                archive.writestr(ZipInfo(f"{name}c"), BYTECODE_HEADER + marshal.dumps(code))
            else:
                archive.writestr(ZipInfo(name), content)
    return buffer.getvalue()
