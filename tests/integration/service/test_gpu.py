"""Which jobs go to the GPU function. Its handler runs here on the CPU."""

import pytest


@pytest.fixture
def customer(with_gpu):
    return with_gpu.customer(1000)


def test_a_paid_vgg_job_is_painted_by_the_gpu_function(with_gpu, customer, clock):
    job = customer.enqueue(encoder="vgg")
    clock.shift(100)
    with_gpu.deliver()
    assert (customer.refresh(job)["status"], job["cost"]) == ("starting", 6)
    assert with_gpu.invoke("gpu", with_gpu.gpu_events.pop()) == {"batchItemFailures": []}
    assert customer.refresh(job)["status"] == "succeeded"


def test_only_paid_jobs_that_are_heavy_wake_it(with_gpu, customer):
    with_gpu.configure(open_tiers={"deepconvart2/vgg"})
    with_gpu.visitor().enqueue(encoder="vgg")
    customer.enqueue()
    assert with_gpu.gpu_events == []
    customer.enqueue(method="brushwork", size=2048, stroke=0.5)
    assert len(with_gpu.gpu_events) == 1


def test_its_hours_are_capped_each_day(with_gpu, customer, clock):
    sent = []
    for seconds in (0, 60, 1800, 60, 1800, 60, 86400):
        clock.shift(seconds)
        customer.enqueue(encoder="vgg")
        sent.append(len(with_gpu.gpu_events))
    assert sent == [1, 2, 3, 4, 4, 4, 5]


@pytest.mark.parametrize(("job_seconds", "ending"), [(840, ("succeeded", 994)), (1, ("failed", 1000))])
def test_a_job_that_it_does_not_claim_falls_to_the_cpu_or_is_refunded(with_gpu, customer, clock, job_seconds, ending):
    with_gpu.configure(job_seconds=job_seconds)
    job = customer.enqueue(encoder="vgg", size=1024)
    clock.shift(241)
    with_gpu.deliver()
    with_gpu.invoke("gpu", with_gpu.gpu_events.pop())  # it wakes too late
    assert (customer.refresh(job)["status"], customer.credits) == ending
