"""Which jobs are offered to the GPU. It is billed for as long as it is awake, so its hours have a quota."""

from typing import Any

from deepconvart.service.adapters.counters import end_of
from deepconvart.service.config import DAY
from deepconvart.service.context import Service
from deepconvart.service.jobs.runners.base import JobRunner

LARGE_SECONDS = 20
SLOT_SECONDS = 1800


def suits(service: Service, runner: JobRunner[Any], cost: int) -> bool:
    """Return whether the GPU would be worth waking.

    A slow tier's time goes to codecs and seams, which it does not shorten.
    """
    large = runner.estimate.seconds > LARGE_SECONDS and not runner.tier.slow
    return bool(service.gpu and cost) and (runner.tier.gpu or large)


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
