"""The programs of StartPrograms.java, for CPython."""

import asyncio
from asyncio.subprocess import PIPE

from stopwatch import Program, serve
from task_programs import identity

INPUT = bytes(64)


async def children(n: int) -> int:
    right = 0
    for _ in range(n):
        cat = await asyncio.create_subprocess_exec("cat", stdin=PIPE, stdout=PIPE, stderr=PIPE)
        right += (await cat.communicate(INPUT))[0] == INPUT
    return right


def runs(n: int) -> int:
    return sum(asyncio.run(identity(i)) == i for i in range(n))


if __name__ == "__main__":
    serve(
        {
            "start `cat`, and communicate": Program(1, lambda n: asyncio.run(children(n))),
            "`Asyncio.run` of nothing": Program(10, runs),
        }
    )
