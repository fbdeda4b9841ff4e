"""The twin of Stopwatch.java: prints the programs' names, then answers each `SECONDS NAME` with nanoseconds an operation."""

import asyncio
import sys
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass

SHORTEST_BATCH_NANOS = 10_000_000

type Work = Coroutine[object, object, int]


@dataclass
class Program:
    """`run` does a multiple of the first `batch` of operations, and returns how many had the right outcome."""

    batch: int
    run: Callable[[int], int]

    def time(self, seconds: float) -> float:
        operations = nanos = 0
        while nanos < seconds * 1e9:
            start = time.perf_counter_ns()
            right = self.run(self.batch)
            took = time.perf_counter_ns() - start
            if right != self.batch:
                raise SystemExit(f"{right} of {self.batch} operations were right")
            operations += self.batch
            nanos += took
            # Long batches hide the cost of entering the loop.
            if took < SHORTEST_BATCH_NANOS:
                self.batch *= 2
        return nanos / operations


def on_loop(runner: asyncio.Runner, unit: int, program: Callable[[int], Work]) -> Program:
    return Program(unit, lambda n: runner.run(program(n)))


def serve(programs: dict[str, Program]) -> None:
    print("\t".join(programs), flush=True)
    for request in sys.stdin:
        seconds, name = request.rstrip("\n").split(" ", 1)
        print(programs[name].time(float(seconds)), flush=True)
