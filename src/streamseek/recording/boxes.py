"""The boxes that an MP4 file is made of (ISO/IEC 14496-12)."""

import struct
from collections.abc import Iterator

HEADER = struct.Struct(">I4s")


def children(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The type and the body of each."""
    at = 0
    while at + HEADER.size <= len(content):
        size, kind = HEADER.unpack_from(content, at)
        if size < HEADER.size:
            return
        yield kind, content[at + HEADER.size : at + size]
        at += size


def body_at(content: bytes, *path: bytes) -> bytes:
    for wanted in path:
        content = next((body for kind, body in children(content) if kind == wanted), b"")
    return content


def box(kind: bytes, *parts: bytes) -> bytes:
    return b"".join([HEADER.pack(HEADER.size + sum(map(len, parts)), kind), *parts])


def full_box(kind: bytes, *parts: bytes, version: int = 0, flags: int = 0) -> bytes:
    return box(kind, struct.pack(">I", version << 24 | flags), *parts)
