import asyncio
import os
import signal
import sys

import pytest

from reslice.settings import MIB, Settings
from reslice.workers import WorkerPool, errors
from tests.processes import is_gone, wait_until
from tests.server import jobs

pytestmark = pytest.mark.anyio
NEVER = 600


def pool_of_one(**settings):
    return WorkerPool(Settings(**{"workers": 1, "quick_seconds": NEVER, "seconds": NEVER} | settings))


async def until(condition):
    await asyncio.to_thread(wait_until, condition)


async def test_one_other_process_serves_job_after_job():
    async with pool_of_one() as pool:
        [worker] = {await pool.run(jobs.process_id, heavy=heavy) for heavy in (False, True, False)}
        assert worker != os.getpid()
    await until(lambda: is_gone(worker))


async def test_a_worker_starts_with_the_service_loaded_and_cannot_dump_core():
    async with pool_of_one() as pool:
        assert await pool.run(jobs.has_imported, "reslice.api")
        assert await pool.run(jobs.core_dump_limit) == (0, 0)


@pytest.mark.parametrize("value", ["", b"", "\ud800", b"x" * (20 * MIB)], ids=["str", "bytes", "surrogate", "large"])
async def test_values_come_back_unchanged(value):
    async with pool_of_one() as pool:
        assert await pool.run(jobs.echo, value) == value


async def test_concurrent_jobs_each_get_their_own_answer_even_when_preempted():
    async with pool_of_one(workers=2, quick_seconds=0.001, queue_size=200, queue_seconds=NEVER) as pool:
        answers = await asyncio.gather(*(pool.run(jobs.echo, n, heavy=n % 7 == 0) for n in range(60)))
        assert answers == list(range(60))
        assert pool.size <= 4


async def test_an_exception_is_logged_without_its_message_and_the_worker_lives_on(caplog):
    async with pool_of_one() as pool:
        worker = await pool.run(jobs.process_id)
        with pytest.raises(errors.JobFailedError):
            await pool.run(jobs.fail, "%proprietary")
        assert await pool.run(jobs.process_id) == worker
    assert "ValueError" in caplog.text
    assert "in fail" in caplog.text
    assert "proprietary" not in caplog.text


@pytest.mark.parametrize("heavy", [False, True])
async def test_a_crash_costs_one_job(heavy):
    async with pool_of_one() as pool:
        with pytest.raises(errors.WorkerDiedError):
            await pool.run(jobs.crash, heavy=heavy)
        assert await pool.run(jobs.echo, "next", heavy=heavy) == "next"
        assert pool.retired == {"died": 1}


async def test_a_worker_killed_while_idle_costs_no_job():
    async with pool_of_one() as pool:
        worker = await pool.run(jobs.process_id)
        os.kill(worker, signal.SIGKILL)
        await until(lambda: is_gone(worker))
        assert await pool.run(jobs.process_id) != worker


async def test_a_worker_that_overruns_is_killed():
    async with pool_of_one(seconds=1, grace_seconds=1) as pool:
        worker = await pool.run(jobs.process_id)
        with pytest.raises(errors.OverranError, match=r"1 s \(RESLICE_SECONDS"):
            await pool.run(jobs.hang)
        await until(lambda: is_gone(worker))
        assert await pool.run(jobs.echo, "next") == "next"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
async def test_a_job_cannot_pass_the_memory_cap():
    async with pool_of_one(worker_memory_bytes=400 * MIB) as pool:
        with pytest.raises(errors.OutOfMemoryError, match="RESLICE_WORKER_MEMORY_BYTES"):
            await pool.run(jobs.allocate, 500 * MIB)
        assert await pool.run(jobs.allocate, MIB) == MIB


async def test_a_worker_is_replaced_after_its_share_of_requests():
    async with pool_of_one(worker_requests=2) as pool:
        first, second, third = [await pool.run(jobs.process_id) for _ in range(3)]
        assert first == second != third
        await until(lambda: is_gone(first))


async def test_a_worker_collects_its_garbage_after_a_large_job():
    async with pool_of_one() as pool:
        await pool.run(jobs.leave_garbage)
        assert await pool.run(jobs.uncollected_objects) < 1000


async def test_the_job_after_a_large_one_goes_to_a_worker_that_is_not_collecting():
    async with pool_of_one(workers=2) as pool:
        first, second, third = [await pool.run(job) for job in (jobs.leave_garbage, jobs.process_id, jobs.process_id)]
        assert first != second == third


async def test_heavy_jobs_leave_the_quick_lane_free(gate):
    async with pool_of_one() as pool:
        heavy = asyncio.gather(*(pool.run(jobs.wait_for, gate.path, heavy=True) for _ in range(3)))
        await until(lambda: gate.arrivals)
        assert await pool.run(jobs.echo, "small") == "small"
        assert (pool.slow.running, pool.slow.waiting) == (1, 2)
        gate.open()
        assert await heavy == ["released"] * 3


async def test_small_jobs_that_run_long_make_way_and_still_finish(gate):
    async with pool_of_one(quick_seconds=0.05, queue_seconds=NEVER) as pool:
        long_running = asyncio.gather(*(pool.run(jobs.wait_for, gate.path) for _ in range(3)))
        await until(lambda: pool.slow.waiting == 2)
        assert (pool.quick.running, pool.quick.waiting, pool.slow.running) == (0, 0, 1)
        gate.open()
        assert await long_running == ["released"] * 3
        assert pool.retired == {"preempted": 2}


async def test_a_full_queue_refuses_at_once(gate):
    async with pool_of_one(queue_size=1, queue_seconds=NEVER) as pool:
        accepted = asyncio.gather(*(pool.run(jobs.wait_for, gate.path) for _ in range(2)))
        await until(lambda: pool.quick.waiting == 1)
        with pytest.raises(errors.OverloadedError, match="RESLICE_QUEUE_SIZE"):
            await pool.run(jobs.echo, "refused")
        gate.open()
        assert await accepted == ["released"] * 2


async def test_waiting_in_the_queue_is_bounded(gate):
    async with pool_of_one(queue_seconds=0.05) as pool:
        running = asyncio.create_task(pool.run(jobs.wait_for, gate.path))
        await until(lambda: gate.arrivals)
        with pytest.raises(errors.OverloadedError, match="RESLICE_QUEUE_SECONDS"):
            await pool.run(jobs.echo, "refused")
        gate.open()
        assert await running == "released"
        assert await pool.run(jobs.echo, "next") == "next"


async def test_a_cancelled_job_frees_its_slot_and_its_answer_reaches_nobody(gate):
    async with pool_of_one() as pool:
        cancelled = asyncio.create_task(pool.run(jobs.wait_for, gate.path))
        await until(lambda: gate.arrivals)
        cancelled.cancel()
        await until(lambda: is_gone(gate.arrivals[0]))
        assert await pool.run(jobs.echo, "next") == "next"
        assert pool.retired == {"abandoned": 1}


async def test_a_stream_gives_each_item_before_the_job_ends_and_leaves_the_other_lanes_free(gate):
    async with pool_of_one() as pool:
        items = pool.stream(jobs.count_then, jobs.wait_for, gate.path)
        assert [await anext(items) for _ in range(3)] == [0, 1, 2]
        assert await pool.run(jobs.echo, "large", heavy=True) == "large"
        gate.open()
        assert [item async for item in items] == ["released"]


async def test_closing_a_stream_stops_its_worker(gate):
    async with pool_of_one() as pool:
        items = pool.stream(jobs.count_then, jobs.wait_for, gate.path)
        await anext(items)
        await until(lambda: gate.arrivals)
        await items.aclose()
        await until(lambda: is_gone(gate.arrivals[0]))
        assert pool.audit.running == 0


async def test_a_stream_that_overruns_keeps_what_it_gave_and_names_its_own_limit():
    async with pool_of_one(audit_seconds=1, grace_seconds=1) as pool:
        items = pool.stream(jobs.count_then, jobs.hang)
        assert [await anext(items) for _ in range(3)] == [0, 1, 2]
        with pytest.raises(errors.OverranError, match="RESLICE_AUDIT_SECONDS"):
            await anext(items)
