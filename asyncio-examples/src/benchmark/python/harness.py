"""Starts servers on one core and loads them from another, in interleaved rounds."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from settings import OUT, Command, Settings

SERVER_CORE, LOAD_CORE = sorted(os.sched_getaffinity(0))[:2]
# Our announcement, or Redis's.
READY = re.compile(r"Serving on \S+:(\d+)(?=\s)|port=(\d+).*Ready to accept", re.DOTALL)
WARM_UP_PIECE_SECONDS = 0.04
FEWEST_WARM_UP_PIECES = 4


def pinned(core: int, command: Command) -> list[str]:
    return ["taskset", "-c", str(core), *map(str, command)]


def output_of(command: Iterable[object]) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def new_certificate() -> tuple[Path, Path]:
    """A self-signed one for the loopback address, and its key."""
    cert, key = OUT / "cert.pem", OUT / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    output_of([*request.split(), "-keyout", key, "-out", cert])
    return cert, key


def in_turn(names: Iterable[str], number: int) -> list[str]:
    """Every other round runs backwards, so that a drift in the machine's speed favours nobody."""
    return list(names)[:: -1 if number % 2 else 1]


@dataclass(frozen=True)
class Contender:
    name: str
    command: Command
    baseline: str = ""
    jit: bool = True


@dataclass(frozen=True)
class Reading:
    rate: float
    p99_micros: float


# Loads the server on a port for about so many seconds.
type Load = Callable[[int, float], Reading]


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def serving(command: Command) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(pinned(SERVER_CORE, command), stdout=log, stderr=log)
        found = None
        try:
            deadline = time.monotonic() + 30
            while not (found := READY.search(Path(log.name).read_text())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"{command} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            yield Server(process.pid, int(found[1] or found[2]))
        finally:
            process.kill()
            process.wait()
            # A server that logs under load is in trouble, and its figures include the logging.
            if found and (said := Path(log.name).read_text()[found.end() :].partition("\n")[2].strip()):
                print(f"\n{' '.join(map(str, command[-3:]))} logged:\n{said[:1000]}", file=sys.stderr)


def warm_up(load: Load, port: int, seconds: float) -> None:
    """Mostly in short pieces: the code that opens and closes connections would otherwise be compiled during the rounds."""
    pieces, end = 0, time.monotonic() + 0.75 * seconds
    while pieces < FEWEST_WARM_UP_PIECES or time.monotonic() < end:
        load(port, WARM_UP_PIECE_SECONDS)
        pieces += 1
    load(port, 0.25 * seconds)


def race(settings: Settings, load: Load, contenders: list[Contender]) -> dict[str, list[list[Reading]]]:
    """The rounds of each fork. A fork starts every server afresh, since two runs of one JVM can compile differently."""
    readings: dict[str, list[list[Reading]]] = {contender.name: [] for contender in contenders}
    for _ in range(settings.forks):
        with contextlib.ExitStack() as stack:
            ports = {each.name: stack.enter_context(serving(each.command)).port for each in contenders}
            for each in contenders:
                readings[each.name].append([])
                if each.jit:
                    warm_up(load, ports[each.name], settings.warm_up)
                else:
                    load(ports[each.name], 0.1)
            for number in range(settings.rounds):
                for name in in_turn(ports, number):
                    readings[name][-1].append(load(ports[name], settings.seconds))
    return readings
