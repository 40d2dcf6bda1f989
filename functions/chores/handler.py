"""The chores queue's messages, and the jobs queue's dead letters."""

from functools import partial

from deepconvart.service.context import aws_service
from deepconvart.service.workers import CHORES, handle_sqs_event

handler = partial(handle_sqs_event, aws_service(), tasks=CHORES)
