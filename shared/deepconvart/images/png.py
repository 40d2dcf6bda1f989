"""Skip a PNG's damaged or oversized ancillary chunks, as viewers do. Pillow would refuse the whole file."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from deepconvart.images.decoders import MAX_METADATA_BYTES
from deepconvart.images.signatures import PNG_SIGNATURE

# These ancillary chunks affect the picture. Each is listed with the least length that is valid for it.
USED_CHUNKS = {b"tRNS": 1, b"iCCP": 3, b"cICP": 4, b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"pHYs": 9, b"eXIf": 0}
ANIMATION_CHUNKS = {b"acTL", b"fcTL", b"fdAT"}
TEXT_CHUNKS = {b"tEXt", b"zTXt", b"iTXt"}
ORIENTATION_KEYWORDS = {b"exif", b"Raw profile type exif", b"XML:com.adobe.xmp"}  # Pillow looks for it in these.
MAX_KEYWORD_BYTES = 79


class _Chunk(NamedTuple):
    type: bytes
    start: int
    end: int


def without_bad_chunks(file: bytes) -> bytes:
    """Return the file without its unused and unusable ancillary chunks. Damaged pixels are left for the decoder."""
    view, parts, kept_from, seen = memoryview(file), [], 0, set[bytes]()
    for chunk in _chunks(file):
        if not chunk.type[:1].islower() or chunk.type in ANIMATION_CHUNKS:
            continue
        data = view[chunk.start + 8 : chunk.end - 4]
        is_text = chunk.type in TEXT_CHUNKS
        name = bytes(data[: MAX_KEYWORD_BYTES + 1]).partition(b"\0")[0] if is_text else chunk.type
        is_used = name in ORIENTATION_KEYWORDS if is_text else len(data) >= USED_CHUNKS.get(name, len(data) + 1)
        is_used = is_used and name not in seen
        if is_used:
            seen.add(name)  # Only the first is examined, so that many cannot take long to inflate.
        if not (is_used and _has_valid_checksum(view[chunk.start : chunk.end]) and _fits(chunk.type, bytes(data))):
            if kept_from < chunk.start:
                parts.append(view[kept_from : chunk.start])
            kept_from = chunk.end
    return b"".join([*parts, view[kept_from:]]) if parts else file


def cicp_chunk(file: bytes) -> bytes | None:
    """Return the data of the chunk that states the colour space in H.273's codes. Pillow does not read it."""
    chunk = next((each for each in _chunks(file) if each.type in {b"cICP", b"IDAT"}), None)
    return file[chunk.start + 8 : chunk.start + 12] if chunk and chunk.type == b"cICP" else None


def _chunks(file: bytes) -> Iterator[_Chunk]:
    start = len(PNG_SIGNATURE)
    while start + 8 <= len(file):
        length, type = struct.unpack_from(">I4s", file, start)
        if type == b"IEND" or not type.isalpha():
            return
        yield _Chunk(type, start, start := start + 12 + length)


def _has_valid_checksum(chunk: memoryview) -> bool:
    return zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])


def _fits(type: bytes, data: bytes) -> bool:
    """Return whether a chunk is within the limit once it is inflated. One that cannot be inflated does not fit."""
    after_keyword = data.partition(b"\0")[2]
    if type in {b"iCCP", b"zTXt"}:
        method, compressed = after_keyword[:1], after_keyword[1:]
    elif type == b"iTXt" and after_keyword.startswith(b"\1"):
        method, compressed = after_keyword[1:2], after_keyword[2:].split(b"\0", 2)[-1]
    else:
        return len(data) < MAX_METADATA_BYTES
    try:
        return (
            method == b"\0"
            and len(zlib.decompressobj().decompress(compressed, MAX_METADATA_BYTES)) < MAX_METADATA_BYTES
        )
    except zlib.error:
        return False
