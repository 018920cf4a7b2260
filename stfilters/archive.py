"""The file format of every model and gazetteer: a JSON header and memory-mapped arrays.

    magic (8 bytes) | CRC-32 of all that follows (4) | header length (4) | header | arrays, each 64-byte aligned

Opening a file executes nothing in it, and costs little more than its checksum.
"""

import mmap
import struct
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from zlib_ng.zlib_ng import crc32

from stfilters.arrays import Array
from stfilters.errors import StfiltersError
from stfilters.outputs import format_for, open_output

Meta = dict[str, Any]

_MAGIC = b"STFILTER"
_PREAMBLE = struct.Struct("<8sII")
_CHECKED_FROM = 12
_ALIGNMENT = 64


def write(path: Path, kind: str, version: int, meta: Meta, arrays: Mapping[str, Array]) -> None:
    """Store JSON-compatible `meta` and plain `arrays` as format `version` of `kind`, such as "gazetteer"."""
    layout = {}
    parts: list[bytes | memoryview] = []
    offset = 0
    for name, array in arrays.items():
        layout[name] = [array.dtype.str, array.shape, offset]
        padding = bytes(-array.nbytes % _ALIGNMENT)
        parts += [array.ravel().view(np.uint8).data, padding]
        offset += array.nbytes + len(padding)
    header = orjson.dumps({"kind": kind, "version": version, "meta": meta, "arrays": layout})
    header += b" " * (-(_PREAMBLE.size + len(header)) % _ALIGNMENT)
    checksum = crc32(struct.pack("<I", len(header)) + header)
    for part in parts:
        checksum = crc32(part, checksum)
    format_for(path, ["model"])
    with open_output(path) as file:
        file.writelines([_PREAMBLE.pack(_MAGIC, checksum, len(header)), header, *parts])


def is_archive(path: Path) -> bool:
    """Whether the file is in this format at all."""
    try:
        with path.open("rb") as file:
            return len(start := file.read(_PREAMBLE.size)) == _PREAMBLE.size and start.startswith(_MAGIC)
    except OSError as error:
        raise StfiltersError(f"cannot read {path}: {error.strerror}") from error


def read(path: Path, kind: str, version: int, earlier: Container[int] = ()) -> tuple[Meta, dict[str, Array]]:
    """Open what `write` stored as this format version or an `earlier` one. The arrays are read-only views."""
    return read_any(path, {kind: version}, earlier)[1:]


def read_any(
    path: Path, versions: Mapping[str, int], earlier: Container[int] = ()
) -> tuple[str, Meta, dict[str, Array]]:
    """The same for a file of one of several kinds, of which errors name the first. Its kind is returned too."""
    kind = next(iter(versions))
    if not is_archive(path):
        raise StfiltersError(f"{path} is not a stfilters {kind} file")
    with path.open("rb") as file:
        data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    _, checksum, length = _PREAMBLE.unpack_from(data)
    if crc32(data[_CHECKED_FROM:]) != checksum:
        raise StfiltersError(f"{path} is damaged or cut off; copy, build or install it again")
    body = _PREAMBLE.size + length
    header = orjson.loads(data[_PREAMBLE.size : body])
    if header["kind"] not in versions:
        raise StfiltersError(f"{path} is a {header['kind']} file, but a {kind} file is needed here")
    if header["version"] != (version := versions[kind := header["kind"]]) and header["version"] not in earlier:
        found = f"{path} has {kind} format {header['version']}"
        raise StfiltersError(f"{found}, and this release reads format {version}; upgrade stfilters")
    layout = header["arrays"].items()
    arrays = {name: np.ndarray(shape, dtype, data, body + offset) for name, (dtype, shape, offset) in layout}
    return kind, header["meta"], arrays


def nest(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Name one part's arrays so that they can share a file with other parts'."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
