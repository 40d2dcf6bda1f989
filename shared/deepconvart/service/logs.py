"""JSON logs. Log ids and outcomes: never keys, tokens, addresses, query strings or pictures."""

import sys

from aws_lambda_powertools import Logger

log = Logger(service="deepconvart", stream=sys.stderr)
