"""What `cdk` runs."""

import json

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from infra.gpu_stack import GpuStack
from infra.main_stack import MainStack
from infra.options import Options


def build(app: App) -> App:
    given = app.node.try_get_context("deepconvart") or {}
    options = Options.model_validate(json.loads(given) if isinstance(given, str) else given)  # -c passes text
    main = MainStack(app, options)
    if options.gpu:
        GpuStack(app, options, main)
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    return app


if __name__ == "__main__":
    build(App()).synth()
