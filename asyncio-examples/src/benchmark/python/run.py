"""Measures asyncio for Java beside its peers, and prints the figures for docs/performance.md.

`mvn -Pbenchmarks verify` runs it. After `mvn -Pbenchmarks package` it also runs by itself, on CPython 3.14.
"""

import argparse
import os
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import program_parts
import server_parts
from memory_part import memory
from settings import OUT, Settings

type Part = Callable[[Settings], None]

PARTS: dict[str, Part] = {
    "tasks": program_parts.tasks,
    "echo": server_parts.echo,
    "large": server_parts.large,
    "http": server_parts.http,
    "http2": server_parts.http2,
    "redis": server_parts.redis,
    "tls": server_parts.tls,
    "udp": server_parts.udp,
    "one": server_parts.one,
    "many": server_parts.many,
    "wide": program_parts.wide,
    "starts": program_parts.starts,
    "memory": memory,
    # Last, since its closed connections hold most of the free ports for a minute.
    "connections": server_parts.connections,
}
OPTIONAL_PARTS: dict[str, Part] = {
    "task-jdks": program_parts.task_jdks,
    "echo-jdks": server_parts.echo_jdks,
    "lines": server_parts.lines,
}


def main() -> None:
    parts = PARTS | OPTIONAL_PARTS
    java = str(Path(home, "bin", "java")) if (home := os.environ.get("JAVA_HOME")) else "java"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classpath", help="the library and the peers' jars; default: target/benchmark/classpath's")
    parser.add_argument("--java", default=java, help="JDK 25's java; default: JAVA_HOME's")
    parser.add_argument("--java17", default="java", help="JDK 17's java, for task-jdks and echo-jdks")
    parser.add_argument("--python", default=sys.executable, help="CPython 3.14; default: this one")
    parser.add_argument("--uvloop-python", default="/usr/bin/python3", help="a Python that has uvloop")
    parser.add_argument("--only", action="append", choices=parts, help=f"default: all but {', '.join(OPTIONAL_PARTS)}")
    parser.add_argument("--servers", default="", metavar="PATTERN", help="picks rows by name; their baselines come too")
    parser.add_argument("--forks", type=int, default=3, help="starts of each JVM")
    parser.add_argument("--rounds", type=int, default=9, help="turns of each row in a fork")
    parser.add_argument("--seconds", type=float, default=0.2, help="the length of a server's turn")
    parser.add_argument("--warm-up", type=float, default=8, metavar="SECONDS", help="for each JVM server")
    options = vars(parser.parse_args())
    if min(options[name] for name in ("forks", "rounds", "seconds", "warm_up")) <= 0:
        parser.error("--forks, --rounds, --seconds and --warm-up must be above 0")
    if not options["classpath"]:
        if not (OUT / "classpath").exists():
            parser.error("there is no class path yet: run mvn -Pbenchmarks package")
        options["classpath"] = (OUT / "classpath").read_text().strip()
    chosen = options.pop("only") or PARTS
    OUT.mkdir(exist_ok=True)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    # Unwinding is what stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for name in chosen:
        parts[name](Settings(**options))


if __name__ == "__main__":
    main()
