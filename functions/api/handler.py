"""API Gateway's requests."""

import gc

gc.disable()  # imports make much that is kept, and looking through it for garbage would lengthen a cold start

from deepconvart.runtime import engine_for  # noqa: E402

# Compiling takes as long as the imports below, and can run beside them.
engine_for("lite").precompile("paint_attending")
engine_for("subject").precompile("detect")

from mangum import Mangum  # noqa: E402

from deepconvart.service.api.app import create_app  # noqa: E402
from deepconvart.service.context import aws_service  # noqa: E402

handler = Mangum(create_app(aws_service()), lifespan="off")
gc.freeze()
gc.enable()
