"""Starts servers on one core and loads them from another, in interleaved rounds."""

import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]


def pinned(core: int, command: list) -> list[str]:
    return ["taskset", "-c", str(core), *map(str, command)]


def output_of(command: list) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


@dataclass(frozen=True)
class Contender:
    name: str
    command: list
    baseline: str | None = None
    warm_up: float = 8


@dataclass
class Samples:
    rates: list[float] = field(default_factory=list)
    p99s: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def serving(command: list) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(pinned(SERVER_CORE, command), stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 30
            while not (found := re.search(r"Serving on \S+:(\d+)\s", Path(log.name).read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"{command} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            yield Server(process.pid, int(found[1]))
        finally:
            process.kill()
            process.wait()


def race(load: Path, mode: str, size: int, contenders: list[Contender], forks: int, rounds: int) -> dict[str, Samples]:
    """Each fork starts every server afresh, since two runs of one JVM can compile differently."""

    def measure(server: Server, seconds: float) -> list[str]:
        return output_of(pinned(LOAD_CORE, [load, mode, server.port, 64, size, seconds])).split()

    samples = {contender.name: Samples() for contender in contenders}
    for _ in range(forks):
        with contextlib.ExitStack() as stack:
            servers = {}
            for contender in contenders:
                servers[contender.name] = stack.enter_context(serving(contender.command))
                # In pieces, so that the compiler also sees connections come and go.
                for _ in range(5):
                    measure(servers[contender.name], contender.warm_up / 5)
            for number in range(rounds):
                for name in reversed(servers) if number % 2 else servers:
                    rate, _, p99 = measure(servers[name], 0.5)
                    samples[name].rates.append(float(rate))
                    samples[name].p99s.append(float(p99))
    return samples


def ratio(ours: list[float], theirs: list[float]) -> float:
    """The median of the ratios within each round, which a slow minute on the machine does not move."""
    return statistics.median(a / b for a, b in zip(ours, theirs, strict=True))


def spread(values: list[float]) -> str:
    """Half the distance between the quartiles, as a share of the median."""
    low, middle, high = statistics.quantiles(values, n=4)
    return f"±{(high - low) / 2 / middle:.0%}"


def print_table(title: str, header: list[str], rows: list[list]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
