"""What each message means, and the two things that deliver messages: local threads and SQS events."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread
from typing import Any

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from deepconvart.service.adapters.queues import FolderQueue, Message
from deepconvart.service.adapters.stores import FolderStore
from deepconvart.service.config import DAY, days_kept
from deepconvart.service.context import Service
from deepconvart.service.gallery.removal import sync_post
from deepconvart.service.jobs.check import check_job
from deepconvart.service.jobs.lifecycle import give_up
from deepconvart.service.jobs.run import run_job
from deepconvart.service.logs import log

Tasks = dict[str, Callable[[Service, str], object]]

TASKS: Tasks = {
    "paint": run_job,
    "paint_next": lambda service, _: run_job(service),
    "check": check_job,
    "sync_post": sync_post,
    "discard": lambda service, folder: service.files.delete(folder),
}
CHORES: Tasks = TASKS | {"paint": give_up, "paint_next": give_up}  # these reach the chores only as dead letters
POLL_SECONDS = 0.1
CHORE_THREADS = 3  # a slow webhook must not hold up the checks


def handle(service: Service, message: Message, tasks: Tasks = TASKS) -> None:
    log.thread_safe_append_keys(request_id=message.id, task=message.task)
    tasks[message.task](service, message.id)


def handle_sqs_event(service: Service, event: dict[str, Any], context: Any, tasks: Tasks) -> Any:
    def handle_record(record: SQSRecord) -> None:
        try:
            handle(service, Message.model_validate_json(record.body), tasks)
        except Exception:
            log.exception("message failed, and will be delivered again")
            raise

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, handle_record, processor, context)


def work_once(service: Service, queue: FolderQueue) -> bool:
    """Handle one message, if one is due."""
    received = queue.receive(hidden_seconds=service.config.lease_seconds)
    if received:
        handle(service, received[0])
        received[1].unlink(missing_ok=True)
    return bool(received)


def expire_files(service: Service, files: FolderStore) -> None:
    for folder, days in days_kept(service.config.upload_days, service.config.result_days).items():
        files.expire(folder, days * DAY)
    service.disk.keep_reserve()


@contextmanager
def local_workers(service: Service) -> Iterator[None]:
    """Work on the folder queues in the background. A job cut off by an exit is taken up when its lease ends."""
    jobs, chores, files, stopping = service.jobs, service.chores, service.files, Event()
    assert isinstance(jobs, FolderQueue) and isinstance(chores, FolderQueue) and isinstance(files, FolderStore)  # noqa: PT018

    def repeat(step: Callable[[], bool | None], pause: float) -> None:
        busy: bool | None = True
        while not stopping.wait(0 if busy else pause):
            try:
                busy = step()
            except Exception:
                log.exception("background work failed")
                busy = False

    loops = [(partial(work_once, service, queue), POLL_SECONDS) for queue in (jobs, *[chores] * CHORE_THREADS)]
    threads = [
        Thread(target=repeat, args=loop, daemon=True) for loop in (*loops, (partial(expire_files, service, files), 600))
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join(timeout=10)
