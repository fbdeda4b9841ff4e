"""The programs of TaskPrograms.java, for CPython."""

import asyncio
import concurrent.futures
from collections.abc import AsyncIterator, Callable

from stopwatch import Work, on_loop, serve

HOUR = 3600


async def in_tasks(count: int, work: Callable[[], Work]) -> int:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(work()) for _ in range(count)]
    return sum(task.result() for task in tasks)


async def identity(value: int) -> int:
    return value


async def switches(n: int) -> int:
    async def work() -> int:
        right = 0
        for _ in range(n // 100):
            await asyncio.sleep(0)
            right += 1
        return right

    return await in_tasks(100, work)


async def round_trips(n: int) -> int:
    there, back = asyncio.Queue[int](), asyncio.Queue[int]()

    async def reflect() -> None:
        for _ in range(n):
            await back.put(await there.get())

    right = 0
    async with asyncio.TaskGroup() as group:
        group.create_task(reflect())
        for i in range(n):
            await there.put(i)
            right += await back.get() == i
    return right


async def queue_items(n: int) -> int:
    queue = asyncio.Queue[int](64)

    async def produce() -> None:
        for i in range(n):
            await queue.put(i)

    right = 0
    async with asyncio.TaskGroup() as group:
        group.create_task(produce())
        for i in range(n):
            right += await queue.get() == i
    return right


async def group_spawns(n: int) -> int:
    right = 0

    async def count() -> None:
        nonlocal right
        right += 1

    for _ in range(n // 1000):
        async with asyncio.TaskGroup() as group:
            for _ in range(1000):
                group.create_task(count())
    return right


async def single_spawns(n: int) -> int:
    right = 0
    for i in range(n):
        right += await asyncio.create_task(identity(i)) == i
    return right


async def gathers(n: int) -> int:
    async def part(value: int) -> int:
        await asyncio.sleep(0)
        return value

    expected = list(range(10))
    right = 0
    for _ in range(n):
        right += await asyncio.gather(*map(part, expected)) == expected
    return right


async def locks(n: int) -> int:
    lock = asyncio.Lock()
    holders = 0

    async def work() -> int:
        nonlocal holders
        right = 0
        for _ in range(n // 10):
            async with lock:
                holders += 1
                await asyncio.sleep(0)
                holders -= 1
                right += holders == 0
        return right

    return await in_tasks(10, work)


async def quiet_timeouts(n: int) -> int:
    right = 0
    for _ in range(n):
        async with asyncio.timeout(HOUR):
            right += 1
    return right


async def fired_timeouts(n: int) -> int:
    async def work() -> int:
        right = 0
        for _ in range(n // 1000):
            try:
                async with asyncio.timeout(0.001):
                    await asyncio.sleep(HOUR)
            except TimeoutError:
                right += 1
        return right

    return await in_tasks(1000, work)


async def cancellations(n: int) -> int:
    right = 0
    for _ in range(n):
        task = asyncio.create_task(asyncio.sleep(HOUR))
        await asyncio.sleep(0)
        task.cancel()
        try:
            await task
        except asyncio.CancelledError:
            right += 1
    return right


async def failures(n: int) -> int:
    async def fail() -> None:
        raise OSError("expected")

    right = 0
    for _ in range(n):
        try:
            await asyncio.create_task(fail())
        except OSError:
            right += 1
    return right


async def callbacks(n: int) -> int:
    loop = asyncio.get_running_loop()
    end: asyncio.Future[int] = loop.create_future()

    def link(number: int) -> None:
        if number < n:
            loop.call_soon(link, number + 1)
        else:
            end.set_result(number)

    loop.call_soon(link, 1)
    return await end


async def thread_calls(n: int) -> int:
    right = 0
    for i in range(n):
        right += await asyncio.to_thread(int, i) == i
    return right


async def completed_futures(n: int) -> int:
    right = 0
    for i in range(n):
        future = concurrent.futures.Future[int]()
        future.set_result(i)
        right += await asyncio.wrap_future(future) == i
    return right


async def pending_futures(n: int) -> int:
    loop = asyncio.get_running_loop()
    right = 0
    for i in range(n):
        future = concurrent.futures.Future[int]()
        loop.call_soon(future.set_result, i)
        right += await asyncio.wrap_future(future) == i
    return right


async def failed_futures(n: int) -> int:
    loop = asyncio.get_running_loop()
    right = 0
    for _ in range(n):
        future: asyncio.Future[int] = loop.create_future()
        loop.call_soon(lambda pending: pending.set_exception(OSError("expected")), future)
        try:
            await future
        except OSError:
            right += 1
    return right


async def sequence_items(n: int) -> int:
    async def numbers() -> AsyncIterator[int]:
        for i in range(n):
            yield i

    right = 0
    async for number in numbers():
        right += number == right
    return right


async def selects(n: int) -> int:
    queues = asyncio.Queue[int](1), asyncio.Queue[int](1)

    async def produce() -> None:
        for i in range(n):
            await queues[i % 2].put(i)

    right = taken = 0
    async with asyncio.TaskGroup() as group:
        group.create_task(produce())
        # The get that loses stays for the next turn, which is cheaper than cancelling it.
        gets = {asyncio.create_task(queue.get()): parity for parity, queue in enumerate(queues)}
        while taken < n:
            done, _ = await asyncio.wait(gets, return_when=asyncio.FIRST_COMPLETED)
            for get in done:
                parity = gets.pop(get)
                taken += 1
                right += get.result() % 2 == parity
                gets[asyncio.create_task(queues[parity].get())] = parity
        for get in gets:
            get.cancel()
    return right


PROGRAMS: dict[str, Callable[[int], Work]] = {
    "`sleep(0)` among 100 tasks": switches,
    "a round trip through two queues": round_trips,
    "an item through a queue of 64": queue_items,
    "spawn, 1,000 to a group": group_spawns,
    "spawn one and await it": single_spawns,
    "gather 10 that yield once": gathers,
    "a lock that 10 tasks hold across a yield": locks,
    "a timeout that does not fire": quiet_timeouts,
    "a timeout that fires": fired_timeouts,
    "spawn, sleep, cancel": cancellations,
    "await a task that throws": failures,
    "a chain of `callSoon`": callbacks,
    "`toThread`, one at a time": thread_calls,
    "`toThread` from 100 tasks": lambda n: in_tasks(100, lambda: thread_calls(n // 100)),
    "await a completed `CompletableFuture`": completed_futures,
    "await a pending `CompletableFuture`": pending_futures,
    "await a pending future that fails": failed_futures,
    "an item through an `AsyncSequence`": sequence_items,
    "`Select` over two queues": selects,
}

if __name__ == "__main__":
    with asyncio.Runner() as runner:
        serve({name: on_loop(runner, 1000, program) for name, program in PROGRAMS.items()})
