"""The tiers of videos and of learning, and the names of all tiers."""

from deepconvart.methods import METHODS
from deepconvart.methods.base import Tier

VIDEO = Tier("video", credits=1, slow=True)
LEARNING = Tier("learning", credits=200, extra="full", gpu=True)  # for a style, whatever its size


def tier_names() -> list[str]:
    return [tier.name for tier in (*(tier for method in METHODS.values() for tier in method.tiers), VIDEO, LEARNING)]
