import errno
import os
import shutil

from sqlalchemy import event, text

from deepconvart.service.gallery import removal
from deepconvart.service.workers import work_once
from tests.deployments import refusal

FULL = 503, "disk_full"


def test_a_full_disk_is_named_and_pictures_can_still_be_removed(laptop, monkeypatch):
    owner, reserve = laptop.customer(), laptop.service.files.root.parent / "reserve"
    jobs, waiting = [owner.paint() for _ in range(4)], owner.enqueue()
    posts = [owner.put(job["urls"]["publication"]).json()["id"] for job in jobs[:3]]

    def write(*_):
        if reserve.exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "disk_usage", lambda _: (10**10, 10**10, 0))
    monkeypatch.setattr(os, "fsync", write)
    for reply in (
        owner.get("/v1/health"),
        owner.submit(),
        owner.post("/v1/uploads"),
        owner.put(jobs[3]["urls"]["publication"]),
    ):
        assert refusal(reply) == FULL
    assert (
        owner.delete(jobs[0]["urls"]["publication"]).status_code
        == owner.delete(jobs[1]["urls"]["get"]).status_code
        == 204
    )
    removal.take_down(laptop.service, posts[2])
    assert (owner.get("/v1/gallery").json()["items"], [key for key in laptop.stored() if "post" in key]) == ([], [])
    work_once(laptop.service, laptop.service.jobs)
    assert (owner.refresh(waiting)["error"]["code"], owner.credits) == ("disk_full", 96)


def test_a_full_or_damaged_database_is_not_said_to_be_asleep(laptop):
    customer, engine = laptop.customer(), laptop.service.database.engine
    event.listen(engine, "checkout", lambda connection, *_: connection.execute("PRAGMA max_page_count = 1"))
    with engine.begin() as connection:
        connection.execute(
            text("CREATE TRIGGER large AFTER INSERT ON keys BEGIN UPDATE accounts SET name = zeroblob(99999); END")
        )
        connection.execute(text("ALTER TABLE jobs RENAME COLUMN site TO x"))
    assert refusal(customer.post("/v1/account/keys")) == FULL
    assert refusal(customer.get("/v1/jobs")) == (500, "internal_error")
