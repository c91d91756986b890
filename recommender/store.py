"""Data sets and fitted models as one memory-mappable file, with no pickle.

Layout: the arrays' bytes, each aligned to 64; a JSON outline of the value; the outline's length; a CRC-32.
"""

import json
import math
import mmap
import struct
import zlib
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from recommender.dataset import Catalogue, Dataset
from recommender.profiles import Profiles, Taggings

ALIGNMENT = 64
LENGTH, CHECKSUM = struct.Struct("<Q"), struct.Struct("<I")
RECORDS: dict[str, Any] = {record.__name__: record for record in (Catalogue, Dataset, Profiles, Taggings)}


class DamagedFileError(OSError):
    """The file is not as it was written."""


def encode(value: Any) -> Iterator[bytes | memoryview]:
    """The file's contents, in pieces that share memory with the arrays."""
    pieces: list[bytes | memoryview] = []

    def outline(node: Any) -> dict[str, Any]:
        if isinstance(node, np.ndarray):
            pieces.append(bytes(-sum(map(len, pieces)) % ALIGNMENT))
            offset = sum(map(len, pieces))
            pieces.append(np.ascontiguousarray(node).reshape(-1).view(np.uint8).data)
            return {"array": [node.dtype.str, node.shape, offset]}
        if isinstance(node, csr_array):
            # SciPy would otherwise sort on first use, which fails on read-only memory.
            if not node.has_canonical_format:
                node = node.copy()
                node.sum_duplicates()
            return {
                "csr": [outline(part) for part in (node.data, node.indices, node.indptr)],
                "shape": node.shape,
            }
        if type(node).__name__ in RECORDS:
            members = {member.name: getattr(node, member.name) for member in fields(node)}
            return {"record": type(node).__name__, **outline(members)}
        if isinstance(node, dict):
            return {"dict": {key: outline(member) for key, member in node.items()}}
        return {"json": node.item() if isinstance(node, np.generic) else node}

    description = json.dumps(outline(value)).encode()
    checksum = 0
    for piece in (*pieces, description, LENGTH.pack(len(description))):
        checksum = zlib.crc32(piece, checksum)
        yield piece
    yield CHECKSUM.pack(checksum)


def load(path: Path) -> Any:
    """The value, its arrays mapped read-only so that processes share them."""
    with path.open("rb") as file:
        end = path.stat().st_size - CHECKSUM.size
        # Read rather than mapped, so that checking does not make the whole file resident in this process.
        checksum = 0
        while piece := file.read(max(0, min(2**20, end - file.tell()))):
            checksum = zlib.crc32(piece, checksum)
        if end < LENGTH.size or file.read() != CHECKSUM.pack(checksum):
            raise DamagedFileError(f"{path.name} is damaged")
        contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    end -= LENGTH.size
    (length,) = LENGTH.unpack_from(contents, end)

    def build(node: dict[str, Any]) -> Any:
        if "array" in node:
            dtype, shape, offset = node["array"]
            return np.frombuffer(contents, dtype, math.prod(shape), offset).reshape(shape)
        if "csr" in node:
            matrix = csr_array(tuple(map(build, node["csr"])), shape=tuple(node["shape"]))
            matrix.has_canonical_format = True
            return matrix
        if "dict" in node:
            members = {key: build(member) for key, member in node["dict"].items()}
            return RECORDS[node["record"]](**members) if "record" in node else members
        return node["json"]

    return build(json.loads(contents[end - length : end]))
