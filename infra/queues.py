"""Queues. A job's dead letter becomes a chore, which refunds it; a chore's waits for the operator."""

from aws_cdk import Duration
from aws_cdk import aws_sqs as sqs
from constructs import Construct

WORKER_SECONDS = 900
CHORES_SECONDS = 120
KEPT = Duration.days(14)


class Queues(Construct):
    def __init__(self, scope: Construct) -> None:
        super().__init__(scope, "Queues")
        self.dead = sqs.Queue(self, "Dead", retention_period=KEPT, enforce_ssl=True)
        self.chores = self._queue("Chores", CHORES_SECONDS, sqs.DeadLetterQueue(queue=self.dead, max_receive_count=20))
        self.jobs = self._queue("Jobs", WORKER_SECONDS, sqs.DeadLetterQueue(queue=self.chores, max_receive_count=3))

    def _queue(self, name: str, function_seconds: int, dead_letters: sqs.DeadLetterQueue) -> sqs.Queue:
        return sqs.Queue(
            self,
            name,
            visibility_timeout=Duration.seconds(6 * function_seconds),  # as AWS advises, to ride out throttling
            retention_period=KEPT,
            dead_letter_queue=dead_letters,
            enforce_ssl=True,
        )
