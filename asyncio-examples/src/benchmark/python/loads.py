"""The load generators. Each fails the run if a server's answers are wrong."""

import contextlib
import csv
import functools
import http.client
import math
import re
import secrets
import socket
import statistics
from pathlib import Path

from harness import LOAD_CORE, Load, Reading, output_of, pinned
from settings import HERE, OUT

HOST = "127.0.0.1"
CONNECTIONS = 64
PIPELINE = 32


@functools.cache
def echo_client() -> Path:
    output_of(["cc", "-O2", "-o", OUT / "load", HERE.parent / "c" / "load.c", "-lssl"])
    return OUT / "load"


def echo_load(mode: str, size: int, connections: int = CONNECTIONS) -> Load:
    def load(port: int, seconds: float) -> Reading:
        rate, _, p99 = output_of(pinned(LOAD_CORE, [echo_client(), mode, port, connections, size, seconds])).split()
        return Reading(float(rate), float(p99))

    return load


def http_load(port: int, seconds: float) -> Reading:
    path = f"/{secrets.token_hex(4)}"
    # wrk checks only statuses, so one body is checked here.
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=10)) as probe:
        probe.request("GET", path)
        if (body := probe.getresponse().read()) != f"Hello, {path}".encode():
            raise SystemExit(f"GET {path} gave {body!r}")
    # wrk takes whole seconds, but it also reports when it is interrupted.
    wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{int(seconds) + 2}", "--latency", f"http://{HOST}:{port}{path}"]
    report = output_of(pinned(LOAD_CORE, ["timeout", "--preserve-status", "-sINT", seconds, *wrk]))
    rate, p99 = re.search(r"Requests/sec:\s+(\S+)", report), re.search(r"99%\s+([\d.]+)(us|ms|s)", report)
    if not rate or not p99 or re.search("Non-2xx|Socket errors", report):
        raise SystemExit(f"wrk met errors:\n{report}")
    return Reading(float(rate[1]), float(p99[1]) * {"us": 1, "ms": 1e3, "s": 1e6}[p99[2]])


def http2_load(port: int, seconds: float) -> Reading:
    path = f"/{secrets.token_hex(4)}"
    url = f"http://{HOST}:{port}{path}"
    # h2load, too, checks only statuses.
    if (body := output_of(["nghttp", url])) != f"Hello, {path}":
        raise SystemExit(f"GET {path} gave {body!r}")
    h2load = ["h2load", "-c8", "-m32", "-D", f"{round(1000 * seconds)}ms", url]
    report = output_of(pinned(LOAD_CORE, h2load))
    rate = re.search(r"finished in \S+ (\S+) req/s", report)
    if not rate or "0 failed, 0 errored, 0 timeout" not in report:
        raise SystemExit(f"h2load met errors:\n{report}")
    # It reports no percentiles.
    return Reading(float(rate[1]), math.nan)


class RedisLoad:
    """As many SETs as GETs. redis-benchmark takes a count and no time, so the last rate sets the next count."""

    def __init__(self) -> None:
        self.rates: dict[int, float] = {}

    def __call__(self, port: int, seconds: float) -> Reading:
        self.probe(port)
        wave = CONNECTIONS * PIPELINE
        count = wave * max(4, round(self.rates.get(port, 0) * seconds / 2 / wave))
        shape = ["-c", CONNECTIONS, "-P", PIPELINE, "-n", count, "-r", 1000, "-d", 64, "-t", "set,get", "--csv"]
        report = output_of(pinned(LOAD_CORE, ["redis-benchmark", "-h", HOST, "-p", port, *shape]))
        sets, gets = csv.DictReader(line for line in report.splitlines() if line.startswith('"'))
        self.rates[port] = statistics.harmonic_mean([float(sets["rps"]), float(gets["rps"])])
        return Reading(self.rates[port], 1e3 * max(float(sets["p99_latency_ms"]), float(gets["p99_latency_ms"])))

    @staticmethod
    def probe(port: int) -> None:
        """redis-benchmark notices only error replies, so one pipeline's values are checked here."""
        commands = expected = ""
        for _ in range(PIPELINE // 2):
            value = f"$8\r\n{secrets.token_hex(4)}\r\n"
            commands += f"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n{value}*2\r\n$3\r\nGET\r\n$1\r\nk\r\n"
            expected += f"+OK\r\n{value}"
        with socket.create_connection((HOST, port), timeout=10) as client, client.makefile("rb") as replies:
            client.sendall(commands.encode())
            if (got := replies.read(len(expected))) != expected.encode():
                raise SystemExit(f"SET and GET gave {got!r}")
