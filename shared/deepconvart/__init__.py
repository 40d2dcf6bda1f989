"""Repaint a photo in the style of a painting."""

from deepconvart.errors import DeepConvArtError, SizeWarning
from deepconvart.images.encode import save
from deepconvart.painting import paint
from deepconvart.styles.load import load_style
from deepconvart.styles.style import Style

__all__ = ["DeepConvArtError", "SizeWarning", "Style", "load_style", "paint", "save"]
