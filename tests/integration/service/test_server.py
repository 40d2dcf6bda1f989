"""`deepconvart serve` itself, over real sockets."""

import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from tests.deployments import Customer, refusal
from tests.servers import deepconvart, served


def with_key(client, key):
    client.headers["authorization"] = f"Bearer {key}"
    return Customer(client)


def new_key(credits):
    return deepconvart("keys", "create", "--credits", credits)[-1]


def max_concurrent(action, times=50):
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(action, range(times)))


def test_50_requests_to_two_servers_never_overdraw_or_charge_twice(either_database):
    with served() as one, served() as two:
        key = new_key(21)
        customers = [with_key(one, key), with_key(two, key)]
        replies = max_concurrent(lambda n: customers[n % 2].submit(headers={"idempotency-key": "same"}))
        assert len({reply.json()["id"] for reply in replies}) == 1
        assert customers[0].credits == 20
        replies = max_concurrent(lambda n: customers[n % 2].submit())
        assert Counter(reply.status_code for reply in replies) == {201: 20, 402: 30}
        assert customers[0].credits == 0


def test_kill_9_in_mid_job_loses_no_job_and_no_credit(either_database):
    key = new_key(100)
    with served(lease_seconds=2) as client, ThreadPoolExecutor() as pool:
        customer = with_key(client, key)
        pool.submit(customer.submit, output_size=3000)
        customer.enqueue(output_size=3000)
        for _ in range(200):
            if [job["status"] for job in customer.get("/v1/jobs").json()["items"]] == ["processing"] * 2:
                break
            time.sleep(0.02)
        else:
            raise AssertionError("the jobs were never seen running")
        client.process.kill()
    with served(lease_seconds=2) as client:
        customer = with_key(client, key)
        jobs = customer.get("/v1/jobs").json()["items"]
        ended = [customer.get(f"/v1/jobs/{job['id']}", headers={"prefer": "wait=25"}).json() for job in jobs]
        assert [job["status"] for job in ended] == ["succeeded"] * 2
        assert customer.credits == 100 - 2 * 6


def test_the_operators_commands_act_on_a_running_server():
    with served() as client:
        old = new_key(5)
        deepconvart("keys", "credit", old, "--credits", 10)
        key = deepconvart("keys", "rotate", old)[-1]
        assert refusal(with_key(client, old).get("/v1/account")) == (401, "invalid_key")
        customer = with_key(client, key)
        post = customer.put(customer.paint()["urls"]["publication"]).json()["id"]
        customer.post(f"/v1/gallery/{post}/rating", json={"stars": 4})
        customer.post(f"/v1/gallery/{post}/report", json={"reason": "\x9b2Jrude"})

        assert [line.split()[1::4] for line in deepconvart("keys", "list")] == [["14", "revoked"], ["14", "live"]]
        assert deepconvart("gallery", "ratings") == ["deepconvart2  4.00 from 1 ratings"]
        assert deepconvart("gallery", "reports")[0].endswith("  2Jrude")
        deepconvart("gallery", "takedown", post)
        assert customer.get("/v1/gallery").json()["items"] == []
        deepconvart("keys", "revoke", key)
        assert refusal(customer.get("/v1/account")) == (401, "invalid_key")


def test_the_smoke_test_passes_on_a_server_and_names_what_fails():
    with served("--public", visitor_jobs_a_day=0) as client:
        assert deepconvart("smoke", client.base_url, "--key", new_key(5))[-1] == "ok  deletion"
        with pytest.raises(subprocess.CalledProcessError) as failure:
            deepconvart("smoke", client.base_url)
    (line,) = failure.value.stderr.splitlines()
    assert "POST" in line
    assert "allowance_spent" in line


def test_a_port_in_use_gets_one_line():
    with served() as client:
        command = [sys.executable, "-m", "deepconvart", "serve", "--port", str(client.base_url.port)]
        (line,) = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert "in use" in line


def test_a_signal_ends_the_server_while_a_job_is_still_running():
    code = """
import threading, time
from deepconvart.cli import main
threading.Thread(target=time.sleep, args=(600,)).start()  # as a video's encoder is, it is no daemon
main()
"""
    with subprocess.Popen([sys.executable, "-c", code, "serve", "--port", "0"], stdout=subprocess.PIPE) as process:
        try:
            httpx2.get(re.search(r"http://[\d.:]+", process.stdout.readline().decode())[0], timeout=60, trust_env=False)
            process.terminate()
            assert process.wait(20) == 130
        finally:
            process.kill()
