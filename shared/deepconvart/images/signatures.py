"""Recognise movies and camera RAW files by their first bytes."""

HEAD_BYTES = 1024
STILL_BRANDS = {b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"mif2", b"msf1", b"avif", b"avis"}
RAW_BRAND = b"crx "  # Canon's CR3 is an MP4 whose first track is a preview.
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# These have an offset and a signature. Other RAW files are TIFFs, and are recognised by their tags.
RAW_SIGNATURES = (
    (4, b"ftyp" + RAW_BRAND),
    (0, b"FUJIFILM"),  # RAF
    (0, (b"IIRO", b"IIRS", b"MMOR")),  # Olympus ORF
    (0, b"IIU\0"),  # Panasonic RW2 and Leica RWL
    (0, b"\0MRM"),  # Minolta MRW
    (0, b"FOVb"),  # Sigma X3F
    (6, b"HEAPCCDR"),  # Canon CRW
)
RAW_TIFF_MARKS = (b"CR\x02", b"IIII", b"MMMM")  # Canon's CR2 and Phase One's IIQ put these after a TIFF header.
DEMUXERS = {b"\x1a\x45\xdf\xa3": "matroska", b"\0\0\x01\xba": "mpeg", b"FLV\x01": "flv", b"\x30\x26\xb2\x75": "asf"}


def demuxer_of(head: bytes) -> str | None:
    """Return FFmpeg's demuxer for a file that begins as a movie does, so that FFmpeg never has to guess."""
    if head[:4] in DEMUXERS:
        return DEMUXERS[head[:4]]
    if head.startswith(b"RIFF") and head[8:12] == b"AVI ":
        return "avi"
    if head[4:8] in {b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip"}:
        return None if head[8:12] in {*STILL_BRANDS, RAW_BRAND} else "mov"
    return "mpegts" if _is_transport_stream(head) else None


def has_raw_signature(head: bytes) -> bool:
    if head.startswith(TIFF_SIGNATURES):
        return head.startswith(RAW_TIFF_MARKS, 8) and head[4:8] not in {b"\x08\0\0\0", b"\0\0\0\x08"}
    return any(head.startswith(signature, offset) for offset, signature in RAW_SIGNATURES)


def _is_transport_stream(head: bytes) -> bool:
    """Look for the "G" that begins each 188-byte packet. An MTS file puts four more bytes before each."""
    if head.startswith((b"GIF8", b"BM", b"RIFF", b"\xff\xd8\xff", *TIFF_SIGNATURES)):  # Flat colour can repeat a byte.
        return False
    return b"GGGGG" in {head[: 5 * 188 : 188], head[4 : 5 * 192 : 192]}
