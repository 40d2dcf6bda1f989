"""Requests made up from the OpenAPI schema never get a server error."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error

from tests.service.deployments import PHOTO, Laptop


@pytest.fixture
def api(either_database):
    laptop = Laptop()
    laptop.configure(public=False)
    schema = schemathesis.openapi.from_asgi("/v1/openapi.json", laptop.app)
    customer = laptop.customer(10**6)
    job = customer.paint()
    post = customer.put(job["urls"]["publication"]).json()
    schema.known = {"job_id": job["id"], "post_id": post["id"], "photo": customer.upload(PHOTO), "style": "udnie"}
    schema.key = customer.headers["authorization"]
    return schema


@schemathesis.pytest.from_fixture("api").parametrize()
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
def test_no_request_gives_a_server_error(case):
    schema = case.operation.schema
    case.call_and_validate(base_url="http://localhost", checks=[not_a_server_error])
    # Again with a key and with ids that exist, to get past the front door.
    for part in (case.path_parameters, case.body):
        if isinstance(part, dict):
            part.update({name: value for name, value in schema.known.items() if name in part})
    if isinstance(case.body, dict) and "style" in case.body:
        case.body.update(size=256, output_size=64)
    case.call_and_validate(
        base_url="http://localhost", headers={"Authorization": schema.key}, checks=[not_a_server_error]
    )
