"""Read the TIFFs that Pillow refuses or misreads, and recognise the camera RAW files that are TIFFs."""

from contextlib import suppress
from io import BytesIO
from itertools import islice
from math import ceil, prod

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TiffPage

from deepconvart.errors import ImageError, TooLargeError
from deepconvart.images import Pixels, Size
from deepconvart.images.bands import rows_in_bands
from deepconvart.images.colour import SRGB, to_srgb
from deepconvart.images.decoders import RAW_REFUSAL, decoding

MAX_SAMPLE_BYTES = 1_300_000_000  # With the picture that is made from them, they fit a function of 3 GB.
MAX_SAMPLES_A_PIXEL, MIN_COUNTED_PIXELS = 64, 1_000_000
MAX_DIRECTORIES = 8  # A RAW file has its sensor's data among the first few.
MAX_FLOAT_MEAN = 2  # Highlights may pass 1, but a higher mean shows that 1 is not white.
MODES: dict[int, str] = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "LAB",
}
RAW_PHOTOMETRICS = {PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW}
RAW_COMPRESSIONS = {32767, 32769, 32770, 32772, 34713, 65000, 65535}  # Sony, Epson, Samsung, Nikon, Kodak and Pentax
RAW_TAGS = (33421, 50706)  # These are CFARepeatPatternDim and DNGVersion.
# These are none, LZW, Deflate, PackBits, LZMA and Zstandard. A JPEG could hold more pixels than the header says.
COMPRESSIONS = {1, 5, 8, 32946, 32773, 34925, 50000}


class UnusualTiff(Image.Image):
    """This has the size and mode that the header gives. Its pixels come from `decode`."""

    format = "TIFF"

    def __init__(self, file: bytes, page: TiffPage) -> None:
        super().__init__()
        self._file, self._page, self._colour_mode = file, page, MODES[page.photometric]
        self._alpha = _alpha_channel(page)
        self._size, self._mode = (page.imagewidth, page.imagelength), "RGB" if self._alpha is None else "RGBA"
        self.info["bit_depth"] = page.bitspersample
        if page.sampleformat != SAMPLEFORMAT.IEEEFP and (
            page.sampleformat != SAMPLEFORMAT.UINT or page.bitspersample > 16
        ):
            raise ImageError("has signed or 32-bit samples, whose scale is unknown; save it with 8 or 16 bits")
        with decoding():
            layout = (*page.shaped, *page.chunks, *page.chunked, *page.dataoffsets, *page.databytecounts)
        if not all(isinstance(each, int) for each in layout):
            raise ImageError("is truncated or damaged (its header is not valid)")
        if prod(page.shaped) * ceil(page.bitspersample / 8) > MAX_SAMPLE_BYTES:
            raise TooLargeError(f"is over the limit of {MAX_SAMPLE_BYTES / 10**9} GB of samples: save it with 8 bits")
        # The price rests on the pixels, so tiles and channels may not make the work much greater than they imply.
        if prod(page.chunks) * prod(page.chunked) > MAX_SAMPLES_A_PIXEL * max(
            Size(*self.size).area, MIN_COUNTED_PIXELS
        ):
            raise TooLargeError("has too many channels, or tiles that are far larger than the picture")

    def close(self) -> None:
        self._page.parent.close()

    def decode(self) -> Image.Image:
        """Return the pixels in a mode of Pillow's, with the file's profile, resolution and EXIF tags."""
        samples, image = self._read_samples(), None
        profile = self._page.iccprofile if isinstance(self._page.iccprofile, bytes) else None
        # Pillow has no mode for CMYK or Lab with alpha, nor for floats, so those become sRGB here.
        converts = self._colour_mode in {"CMYK", "LAB"} or (self._colour_mode == "RGB" and samples.dtype.kind == "f")
        for rows in rows_in_bands(Size(*self.size)):
            colours, alpha = self._split(samples[rows])
            if converts:
                band = _to_srgb(colours, self._colour_mode, profile)
            elif self._colour_mode == "L" and alpha is None and self._page.bitspersample > 8:
                band = Image.fromarray(colours[..., 0])  # A depth map needs all 16 bits.
            else:
                band = _to_8_bits(colours, self._colour_mode)
            if alpha is not None:
                band.putalpha(_to_8_bits(alpha, "L"))
            image = image or Image.new(band.mode, self.size)
            image.paste(band, (0, rows.start))
        assert image is not None
        image.info = {"exif": self._exif_block(), "icc_profile": None if converts else profile}
        with suppress(ImageError), decoding():  # A damaged resolution is left out.
            if self._page.resolutionunit != tifffile.RESUNIT.NONE:
                image.info["dpi"] = self._page.get_resolution(tifffile.RESUNIT.INCH)
        return image

    def _exif_block(self) -> bytes:
        """Return the file, since an EXIF block is a TIFF. Pillow takes no BigTIFF as one, so that gets a new block."""
        if not self._page.parent.is_bigtiff:
            return self._file
        exif, orientation = Image.Exif(), self._page.tags.valueof("Orientation")
        exif[ExifTags.Base.Orientation] = next((each for each in range(1, 9) if each == orientation), 1)
        return exif.tobytes()

    def _read_samples(self) -> Pixels:
        """Return an array of rows, columns and channels."""
        page = self._page
        segments = zip(page.dataoffsets, page.databytecounts, strict=False)
        # tifffile would fill a missing strip with black.
        if sum(0 < start < start + length <= len(self._file) for start, length in segments) < prod(page.chunked):
            raise ImageError("is truncated or damaged (a strip or tile is missing)")
        with decoding():
            planes = page.asarray(squeeze=False, maxworkers=1)[:, 0]
        samples = np.moveaxis(planes[..., 0], 0, -1) if len(planes) > 1 else planes[0]
        if samples.dtype.kind == "f":
            step = max(1, min(self.size) // 256)
            colours = samples[::step, ::step, : Image.getmodebands(self._colour_mode)]
            if np.abs(np.clip(np.nan_to_num(colours), -1000, 1000)).mean(dtype=float) > MAX_FLOAT_MEAN:
                raise ImageError(
                    f"has {page.bitspersample}-bit float samples far outside 0 to 1; save it with 8 or 16 bits"
                )
        return samples

    def _split(self, samples: Pixels) -> tuple[Pixels, Pixels | None]:
        """Return the 16-bit colours and alpha of a band of rows."""
        page, channels = self._page, Image.getmodebands(self._colour_mode)
        colours = self._to_16_bits(samples[..., :channels])
        alpha = None if self._alpha is None else self._to_16_bits(samples[..., channels + self._alpha])
        is_premultiplied = EXTRASAMPLE.ASSOCALPHA in page.extrasamples and self._colour_mode != "LAB"
        if alpha is not None and is_premultiplied:
            scale = np.float32(65535) / np.maximum(alpha, 1)[..., None]
            colours = np.minimum(colours * scale + 0.5, 65535).astype(np.uint16)
        return ~colours if page.photometric == PHOTOMETRIC.MINISWHITE else colours, alpha

    def _to_16_bits(self, samples: Pixels) -> Pixels:
        if samples.dtype.kind == "f":
            shares: Pixels = np.nan_to_num(np.clip(samples, 0, 1)).astype(np.float32)
        else:
            shares = samples / np.float32(2**self._page.bitspersample - 1)
        return np.rint(shares * 65535).astype(np.uint16)


def _to_8_bits(samples: Pixels, mode: str) -> Image.Image:
    return Image.frombytes(mode, Size.of(samples), (samples >> 8).astype(np.uint8).tobytes())


def _to_srgb(colours: Pixels, mode: str, profile: bytes | None) -> Image.Image:
    if mode == "RGB" and profile:  # Editors save floats in linear light, whose shadows would be lost at 8 bits.
        with suppress(imagecodecs.CmsError):
            colours, profile = imagecodecs.cms_transform(np.ascontiguousarray(colours), profile, SRGB.tobytes()), None
    image = _to_8_bits(colours, mode)
    image.info["icc_profile"] = profile
    return to_srgb(image)[0]


def open_unusual(file: bytes) -> UnusualTiff | None:
    """Read a TIFF's header, and return None if it is one for Pillow. A camera RAW file is refused."""
    try:
        with decoding():
            tiff = tifffile.TiffFile(BytesIO(file), is_lsm=False, is_ndpi=False, is_scanimage=False)
            page = tiff.pages.first
    except ImageError:
        return None  # Pillow may read it, and will otherwise name the fault.
    if _is_raw(tiff):
        raise ImageError(RAW_REFUSAL)
    return UnusualTiff(file, page) if _is_unusual(page) else None


def _is_raw(tiff: tifffile.TiffFile) -> bool:
    """Look for a sensor's data in the first directories and their sub-directories, and for a DNG's preview."""
    with suppress(ImageError), decoding():  # Pillow reads the first picture even if later directories are damaged.
        for directory in islice(tiff.pages, MAX_DIRECTORIES):
            page = directory.aspage()
            if _holds_sensor_data(page) or (page.is_reduced and any(tag in page.tags for tag in RAW_TAGS)):
                return True
            if any(_holds_sensor_data(each.aspage()) for each in islice(page.pages or (), MAX_DIRECTORIES)):
                return True
    return False


def _holds_sensor_data(page: TiffPage) -> bool:
    return page.photometric in RAW_PHOTOMETRICS or page.compression in RAW_COMPRESSIONS


def _is_unusual(page: TiffPage) -> bool:
    """Return whether to read it here. Pillow gets interleaved 8-bit and 16-bit samples right, and RGB's alpha."""
    numbers = (page.imagewidth, page.imagelength, page.bitspersample, page.samplesperpixel)
    if not all(isinstance(each, int) and each > 0 for each in numbers) or not isinstance(page.extrasamples, tuple):
        return False
    if (
        page.photometric not in MODES
        or page.compression not in COMPRESSIONS
        or "PhotometricInterpretation" not in page.tags
    ):
        return False
    extra = page.samplesperpixel - Image.getmodebands(MODES[page.photometric])
    if extra < 0 or (page.bitspersample < 8 and page.samplesperpixel == 1):
        return False
    return (
        page.bitspersample not in ({8} if page.photometric in {PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.CIELAB} else {8, 16})
        or (page.sampleformat != SAMPLEFORMAT.UINT and page.bitspersample > 8)
        or page.planarconfig == PLANARCONFIG.SEPARATE
        or extra > (page.photometric == PHOTOMETRIC.RGB)
    )


def _alpha_channel(page: TiffPage) -> int | None:
    """Return which extra channel is alpha. Other extra channels, such as saved selections, are ignored."""
    extra = page.samplesperpixel - Image.getmodebands(MODES[page.photometric])
    kinds = page.extrasamples[:extra] or (EXTRASAMPLE.UNASSALPHA,) * (extra == 1)
    return next((n for n, kind in enumerate(kinds) if kind in {EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA}), None)
