"""Whatever fails, a job ends in one result or one refund."""

import socket
import time

import pytest
from sqlalchemy import event, exc

from deepconvart.service.adapters.database import postgres_engine
from deepconvart.service.adapters.queues import Message
from deepconvart.service.jobs import lifecycle, outputs, records
from deepconvart.service.jobs.run import run_job
from tests.deployments import refusal
from tests.servers import free_port


def settle(site, clock, rounds=4, seconds=100):
    for _ in range(rounds):
        clock.shift(seconds)
        site.deliver()


def broken(*_, **__):
    raise OSError("down")


def during_painting(monkeypatch, action):
    """Do something once, between a job's painting and the storing of its result."""
    store = outputs.store

    def store_later(*arguments):
        monkeypatch.setattr(outputs, "store", store)
        action()
        return store(*arguments)

    monkeypatch.setattr(outputs, "store", store_later)


def test_a_message_delivered_three_times_paints_once(site, clock):
    customer = site.customer()
    job = customer.enqueue()
    for _ in range(2):
        site.service.jobs.send(Message(task="paint", id=job["id"]))
    settle(site, clock)
    assert (records.load(site.service, job["id"]).attempt, customer.credits, len(site.stored())) == (1, 99, 2)


def test_a_dead_workers_job_waits_for_its_lease_and_is_then_painted(site, clock):
    customer = site.customer()
    job = customer.enqueue()
    lifecycle.claim(site.service, job["id"])
    site.deliver()
    assert customer.refresh(job)["status"] == "processing"
    settle(site, clock)
    assert (customer.refresh(job)["status"], customer.credits) == ("succeeded", 99)


def test_a_job_that_kills_every_worker_is_refunded(site, clock):
    customer = site.customer()
    job = customer.enqueue()
    for _ in range(3):
        assert lifecycle.claim(site.service, job["id"])
        clock.shift(30)
    settle(site, clock)
    assert (customer.refresh(job)["error"]["code"], customer.credits, site.stored()) == ("job_failed", 100, [])


def test_a_worker_that_lost_its_lease_leaves_no_trace(site, clock, monkeypatch):
    customer = site.customer()
    job = customer.enqueue()
    monkeypatch.setattr("deepconvart.service.jobs.run.HEARTBEAT_SECONDS", 99)
    during_painting(monkeypatch, lambda: (clock.shift(30), run_job(site.service, job["id"])))
    run_job(site.service, job["id"])
    assert [key.split("/")[2] for key in site.stored()] == ["2", "2"]
    assert customer.get(job["urls"]["output"]).is_success


def test_a_live_worker_keeps_its_lease_and_shows_progress(site, clock, monkeypatch):
    customer = site.customer()
    job, seen = customer.enqueue(), []

    def dawdle():
        clock.shift(30)
        time.sleep(0.8)
        seen.extend([lifecycle.claim(site.service, job["id"]), customer.refresh(job)["progress"]])

    during_painting(monkeypatch, dawdle)
    site.deliver()
    assert seen == [None, 0.95]


@pytest.mark.parametrize(("method", "link"), [("POST", "cancel"), ("DELETE", "get")])
def test_stopping_a_running_job_leaves_no_files_and_no_refund(site, monkeypatch, method, link):
    customer = site.customer()
    job = customer.enqueue()
    during_painting(monkeypatch, lambda: customer.request(method, job["urls"][link]))
    site.deliver()
    assert (customer.credits, site.stored()) == (99, [])


def test_a_store_that_fails_once_is_retried(site, clock, monkeypatch):
    customer = site.customer()
    during_painting(monkeypatch, broken)
    job = customer.paint()
    assert job["status"] == "starting"
    settle(site, clock)
    assert (customer.refresh(job)["status"], customer.credits) == ("succeeded", 99)


def test_a_database_that_fails_in_mid_job_loses_nothing_and_charges_once(laptop, clock, monkeypatch):
    customer, database = laptop.customer(), laptop.service.database
    working, away = database.engine, postgres_engine(f"postgresql://nobody@127.0.0.1:{free_port()}/none")
    during_painting(monkeypatch, lambda: setattr(database, "engine", away))
    job = customer.paint()
    database.engine = working
    assert customer.refresh(job)["status"] == "processing"
    settle(laptop, clock)
    assert (customer.refresh(job)["status"], customer.credits) == ("succeeded", 99)
    assert customer.get(job["urls"]["output"]).is_success


def test_a_caller_who_wants_the_picture_is_led_to_it_when_it_is_late(site, clock, monkeypatch):
    monkeypatch.setattr("deepconvart.service.api.routes.jobs.MAX_WAIT", 0)
    customer = site.customer()
    customer.http.follow_redirects = False
    reply = customer.submit(headers={"accept": "image/png"})
    again = customer.get(reply.headers["location"])
    site.deliver()
    assert (reply.status_code, again.status_code) == (303, 303)
    assert customer.get(again.headers["location"]).headers["content-type"] == "image/png"


def test_a_lost_message_is_sent_again(site, clock, monkeypatch):
    customer = site.customer()
    with monkeypatch.context() as patch:
        patch.setattr(site.service.jobs, "send", broken)
        job = customer.enqueue()
    settle(site, clock)
    assert customer.refresh(job)["status"] == "succeeded"


def test_a_job_that_no_worker_ever_takes_is_refunded(site, clock, monkeypatch):
    customer = site.customer()
    job = customer.enqueue()
    monkeypatch.setattr(lifecycle, "claim", lambda *_: None)
    settle(site, clock, rounds=7, seconds=3600)
    assert (customer.refresh(job)["status"], customer.credits) == ("failed", 100)


@pytest.mark.parametrize(("seam", "action"), [("files", "put"), ("chores", "send")])
def test_a_job_that_cannot_be_recorded_is_not_charged_and_leaves_no_photo(site, monkeypatch, seam, action):
    customer = site.customer()
    monkeypatch.setattr(getattr(site.service, seam), action, broken)
    assert refusal(customer.submit()) == (500, "internal_error")
    assert (customer.credits, customer.get("/v1/jobs").json()["items"], site.stored()) == (100, [], [])


def test_a_sleeping_database_gives_503_and_costs_no_allowance(site):
    site.configure(visitor_jobs_a_day=1)
    awake, visitor = site.service.database.engine, site.visitor()
    site.service.database.engine = postgres_engine(f"postgresql://nobody@127.0.0.1:{free_port()}/none")
    reply = visitor.submit()
    assert (*refusal(reply), reply.headers["retry-after"]) == (503, "database_waking", "10")
    site.service.database.engine = awake
    assert visitor.paint()["status"] == "succeeded"


def test_the_wait_for_the_database_is_shared_among_its_addresses(monkeypatch):
    loopback = socket.getaddrinfo("127.0.0.1", port := free_port(), type=socket.SOCK_STREAM)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: loopback * 3)
    engine, waits = postgres_engine(f"postgresql://nobody@localhost:{port}/none", wait_seconds=20), []
    event.listen(engine, "do_connect", lambda *given: waits.append(given[-1]["connect_timeout"]))
    with pytest.raises(exc.OperationalError):
        engine.connect()
    assert waits == [6]
