"""The programs of SchedulerBenchmark, for CPython. Prints each one's nanoseconds an operation, as JSON."""

import asyncio
import json
import time

OPERATIONS = 20_000
SAMPLES = 9


async def hundred(work):
    async with asyncio.TaskGroup() as group:
        for _ in range(100):
            group.create_task(work())


async def switches():
    async def work():
        for _ in range(OPERATIONS // 100):
            await asyncio.sleep(0)

    await hundred(work)


async def spawns():
    async def nothing():
        pass

    for _ in range(OPERATIONS // 1000):
        async with asyncio.TaskGroup() as group:
            for _ in range(1000):
                group.create_task(nothing())


async def timeouts():
    async def work():
        for _ in range(OPERATIONS // 100):
            async with asyncio.timeout(10):
                await asyncio.sleep(0)

    await hundred(work)


async def hand_offs():
    queue = asyncio.Queue(1)

    async def consume():
        for _ in range(OPERATIONS):
            await queue.get()

    async with asyncio.TaskGroup() as group:
        group.create_task(consume())
        for i in range(OPERATIONS):
            await queue.put(i)


def sample(runner, program):
    start = time.perf_counter_ns()
    runner.run(program())
    return (time.perf_counter_ns() - start) / OPERATIONS


if __name__ == "__main__":
    programs = {"switches": switches, "spawns": spawns, "timeouts": timeouts, "handOffs": hand_offs}
    with asyncio.Runner() as runner:
        print(json.dumps({name: [sample(runner, p) for _ in range(1 + SAMPLES)][1:] for name, p in programs.items()}))
