import anyio

from deepconvart.errors import ImageError
from deepconvart.service.api.concurrency import ConcurrencyLimiter


def test_queued_jobs_take_turns_by_account(site, monkeypatch):
    def note(_, job, progress):
        started.append(names[job.id])
        raise ImageError("Painting it would only take time")

    monkeypatch.setattr("deepconvart.service.jobs.run._run", note)
    callers, started = {"a": site.customer(), "b": site.customer(), "v": site.visitor()}, []
    names = {callers[name].enqueue()["id"]: name for name in "aaaabbv"}
    site.deliver()
    assert "".join(started) == "abvabaa"


def test_quick_jobs_take_turns_by_caller():
    started = []

    async def crowd():
        turns = ConcurrencyLimiter(max_concurrent=1, timeout=10)
        async with anyio.create_task_group() as group:
            for name in "aaab":
                group.start_soon(turns.run, lambda name=name: started.append(name), name)

    anyio.run(crowd)
    assert "".join(started) == "abaa"
