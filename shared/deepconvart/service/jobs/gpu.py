"""Which jobs are offered to the GPU. It is billed for as long as it is awake, so its hours have a quota."""

from deepconvart.methods.base import Tier
from deepconvart.service.adapters.counters import end_of
from deepconvart.service.config import DAY
from deepconvart.service.context import Service

LARGE_SECONDS = 20
SLOT_SECONDS = 1800


def suits(service: Service, tier: Tier, seconds: float, credits: int) -> bool:
    """Return whether a job is worth waking the GPU for. A slow tier's time goes to work that it does not shorten."""
    return bool(service.gpu and credits) and (tier.gpu or (seconds > LARGE_SECONDS and not tier.slow))


def reserve(service: Service) -> bool:
    """Take GPU time, and return whether today's quota had room.

    The first job in each half hour counts the whole of it.
    """
    slot_end, day_end = end_of(SLOT_SECONDS), end_of(DAY)
    slots = service.config.gpu_hours_a_day * 3600 // SLOT_SECONDS
    add = service.counters.add
    if add("gpu slot paid", 0, limit=0, until=slot_end):  # adding nothing succeeds only while it is still 0
        return add("gpu slots", 1, limit=slots, until=day_end) and add("gpu slot paid", 1, limit=10**6, until=slot_end)
    return True
