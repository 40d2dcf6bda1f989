"""Complete a JPEG that has all its pixels but no end marker, as some phones write their panoramas."""

import re

lazy import simplejpeg

END_OF_IMAGE, START_OF_SCAN = b"\xff\xd9", 0xDA
FRAME_HEADERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
COEFFICIENTS = 64  # Each block of each component has this many.
MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # Stuffed zeros, restart markers and fill bytes belong to a scan.


def with_end_marker(file: bytes) -> bytes | None:
    """Return the JPEG with an end marker after its last scan, or None if it lacks pixels."""
    if (end := _end_of_scans(file)) is None:
        return None
    file = file[:end] + END_OF_IMAGE
    try:
        # Pillow would fill a scan that ends early with grey. This decoder raises libjpeg's first warning.
        is_cmyk = simplejpeg.decode_jpeg_header(file)[2] in {"CMYK", "YCCK"}
        simplejpeg.decode_jpeg(file, "CMYK" if is_cmyk else "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        if "extraneous bytes before marker 0xd9" not in str(error):  # Those are the start of a trailer.
            return None
    return file


def _end_of_scans(file: bytes) -> int | None:
    """Return where the scan ends that completes the last coefficient, or None if that scan is missing."""
    position, components, complete = 2, 0, set[tuple[int, int]]()
    while found := MARKER.search(file, position):
        if components and len(complete) >= components * COEFFICIENTS:
            return found.start()
        marker, start = found[0][1], found.end()
        position = start + int.from_bytes(file[start : start + 2])
        segment = file[start + 2 : position]
        if marker in FRAME_HEADERS and len(segment) > 5:
            components = segment[5]
        elif marker == START_OF_SCAN and len(segment) in {6, 8, 10, 12}:
            first, last, precision = segment[-3:]
            if precision & 0x0F == 0:  # A progressive JPEG sends a coefficient's lowest bit last.
                complete |= {(each, index) for each in segment[1:-3:2] for index in range(first, last + 1)}
    return len(file) if components and len(complete) >= components * COEFFICIENTS else None
