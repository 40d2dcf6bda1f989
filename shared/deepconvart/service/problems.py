"""The service's refusals. Their codes are part of the API: add to them, but never change one."""

from math import ceil

STATUSES = {
    "invalid_request": 422,
    "invalid_image": 422,
    "invalid_video": 422,
    "invalid_style": 422,
    "invalid_setting": 422,
    "invalid_output": 422,
    "invalid_webhook": 422,
    "invalid_signature": 400,
    "invalid_key": 401,
    "key_required": 401,
    "insufficient_credits": 402,
    "unpaid": 402,
    "forbidden": 403,
    "not_found": 404,
    "upload_not_found": 404,
    "method_not_allowed": 405,
    "request_timeout": 408,
    "idempotency_conflict": 409,
    "no_output": 409,
    "conflict": 409,
    "expired": 410,
    "too_large": 413,
    "request_too_large": 413,
    "too_slow": 422,
    "needs_job": 422,
    "not_publishable": 422,
    "unavailable": 422,
    "rate_limited": 429,
    "allowance_spent": 429,
    "ceiling_reached": 429,
    "job_failed": 500,
    "internal_error": 500,
    "busy": 503,
    "database_waking": 503,
    "disk_full": 503,
    "dependency_failed": 503,
}


class Problem(Exception):
    def __init__(self, code: str, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.code, self.status = code, STATUSES[code]
        self.retry_after = None if retry_after is None else ceil(retry_after)

    def advising(self, advice: str) -> Problem:
        """The same refusal, with another way out, if there is one."""
        return Problem(self.code, f"{self} Or, {advice}.", self.retry_after) if advice else self
