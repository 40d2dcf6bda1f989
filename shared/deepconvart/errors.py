"""Faults that the caller can mend. Each has a one-line message and a stable code."""

from reprlib import repr as short

from pydantic import ValidationError


class DeepConvArtError(Exception):
    code = "error"


class ImageError(DeepConvArtError, ValueError):
    code = "invalid_image"


class TooLargeError(ImageError):
    code = "too_large"


class VideoError(DeepConvArtError, ValueError):
    code = "invalid_video"


class StyleError(DeepConvArtError, ValueError):
    code = "invalid_style"


class SettingError(DeepConvArtError, ValueError):
    code = "invalid_setting"

    @classmethod
    def explaining(cls, error: ValidationError) -> SettingError:
        causes = ((each, each["msg"].removeprefix("Value error, ")) for each in error.errors())
        faults = (f"{each['loc'][0]}={short(each['input'])}: {cause[0].lower()}{cause[1:]}" for each, cause in causes)
        return cls("; ".join(faults))


class OutputError(DeepConvArtError, ValueError):
    code = "invalid_output"


class UnavailableError(DeepConvArtError):
    """An extra is not installed, or a pretrained network cannot be had."""

    code = "unavailable"


class SizeWarning(UserWarning):
    """The result is smaller than the photo, which is larger than results may be."""


class DamageWarning(UserWarning):
    """A video had damaged frames or sound, which were patched or skipped."""
