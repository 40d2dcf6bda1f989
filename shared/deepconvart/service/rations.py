"""What callers without a key may use. On AWS, a unit costs the operator up to a thousandth of a cent."""

import time
from dataclasses import dataclass
from math import ceil

from deepconvart.service.config import DAY
from deepconvart.service.context import Service
from deepconvart.service.problems import Problem
from deepconvart.service.seams.counters import end_of

PREVIEW_SECONDS = 0.8


@dataclass(frozen=True)
class Caller:
    visitor: str  # a keyed hash of the address, which is never stored itself
    account_id: str | None = None

    @property
    def identity(self) -> str:
        return self.account_id or self.visitor


def spend(
    service: Service, caller: Caller, requests: int = 0, seconds: float = 0, received: int = 0, sent: int = 0
) -> None:
    """Count toward the address's share and then the ceiling, so that one address cannot use up everyone's."""
    units, config = requests + int(10 * seconds) + received // 10**6 + sent // 10**5, service.config
    if units:
        refusal = "You have used today's free allowance. Come back tomorrow, or use an API key."
        _take(service, caller, f"units:{caller.visitor}", units, config.visitor_units_a_day, "allowance_spent", refusal)
        refusal = "Today's free painting is used up for everyone. Come back tomorrow, or use an API key."
        _take(service, caller, "units", units, config.ceiling_units_a_day, "ceiling_reached", refusal)


def take_job(service: Service, caller: Caller, seconds: float) -> None:
    limit = service.config.visitor_jobs_a_day
    refusal = f"You have made today's {limit} free paintings. Come back tomorrow, or use an API key."
    _take(service, caller, f"jobs:{caller.visitor}", 1, limit, "allowance_spent", refusal)
    spend(service, caller, seconds=seconds)


def take_preview(service: Service, caller: Caller, seconds: float = PREVIEW_SECONDS) -> None:
    """A preview is taken on arrival, at the usual cost. One that proves slower takes the rest as well."""
    if seconds > 0:
        limit, refusal = service.config.visitor_previews_a_minute, "Too many previews. Wait a moment."
        _take(service, caller, f"previews:{caller.visitor}", ceil(seconds), limit, "rate_limited", refusal, window=60)
        spend(service, caller, seconds=seconds)


def _take(
    service: Service, caller: Caller, name: str, amount: int, limit: int, code: str, refusal: str, window: int = DAY
) -> None:
    if service.config.public and not caller.account_id:
        until = end_of(window)
        if not service.counters.add(name, amount, limit, until):
            raise Problem(code, refusal, retry_after=until - time.time())
