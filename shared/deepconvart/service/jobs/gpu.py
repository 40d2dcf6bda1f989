"""Which jobs are offered to the GPU. It is billed for as long as it is awake, so waking it is rationed."""

from deepconvart.service.adapters.counters import end_of
from deepconvart.service.config import DAY
from deepconvart.service.context import Service
from deepconvart.service.orders.base import Order

LARGE_SECONDS = 20
SLOT_SECONDS = 1800


def suits(service: Service, order: Order, cost: int) -> bool:
    """A slow tier's time goes to codecs and seams, which a GPU does not shorten."""
    large = order.estimate_cost.seconds > LARGE_SECONDS and not order.tier.slow
    return bool(service.gpu and cost) and (order.tier.gpu or large)


def reserve(service: Service) -> bool:
    """Whether today's cap has room. The first job in each half hour counts the whole of it."""
    slot_end, day_end = end_of(SLOT_SECONDS), end_of(DAY)
    slots = service.config.gpu_hours_a_day * 3600 // SLOT_SECONDS
    add = service.counters.add
    if add("gpu slot paid", 0, limit=0, until=slot_end):  # adding nothing succeeds only while it is still 0
        return add("gpu slots", 1, limit=slots, until=day_end) and add("gpu slot paid", 1, limit=10**6, until=slot_end)
    return True
