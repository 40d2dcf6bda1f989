"""API Gateway's requests."""

from deepconvart.runtime import engine_for

# Compiling takes as long as the imports below, and can run beside them.
engine_for("lite").precompile("paint_attending")
engine_for("subject").precompile("detect")

from mangum import Mangum  # noqa: E402

from deepconvart.service.api.app import create_app  # noqa: E402
from deepconvart.service.context import aws_service  # noqa: E402

handler = Mangum(create_app(aws_service()), lifespan="off")
