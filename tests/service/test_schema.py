"""Requests made up from the OpenAPI schema never get a server error."""

from contextlib import suppress
from unittest import SkipTest

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error

from tests.service.deployments import PHOTO, Laptop


def test_no_request_gives_a_server_error(either_database):
    laptop = Laptop()
    laptop.configure(visitor_previews_a_minute=10**6, visitor_units_a_day=10**6)
    schema = schemathesis.openapi.from_asgi("/v1/openapi.json", laptop.app)
    for operation in schema.get_all_operations():
        for mode in schemathesis.GenerationMode:
            fuzz(laptop, operation.ok().as_strategy(generation_mode=mode))


def fuzz(laptop, cases):
    customer = laptop.customer(10**6)
    job = customer.paint()
    post = customer.put(job["urls"]["publication"]).json()
    real = {"job_id": job["id"], "post_id": post["id"], "photo": customer.upload(PHOTO), "style": "udnie"}

    @given(cases)
    @settings(max_examples=10, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    def check(case):
        case.call_and_validate(checks=[not_a_server_error])
        # Again with a key and with ids that exist, to get past the front door.
        for part in (case.path_parameters, case.body):
            if isinstance(part, dict):
                part.update({name: value for name, value in real.items() if name in part})
                part.update({"size": 256, "output_size": 64} if "style" in part else {})
        case.call_and_validate(
            headers={"Authorization": customer.headers["authorization"]}, checks=[not_a_server_error]
        )

    with suppress(Unsatisfiable, SkipTest):  # an operation that takes nothing cannot be given anything invalid
        check()
