"""The jobs queue's messages."""

from functools import partial

from deepconvart.service.context import aws_service
from deepconvart.service.workers import TASKS, handle_sqs_event

handler = partial(handle_sqs_event, aws_service(), tasks=TASKS)
