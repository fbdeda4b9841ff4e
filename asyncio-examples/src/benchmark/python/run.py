"""Measures asyncio for Java beside its peers, and prints the tables of docs/performance.md. Maven runs it."""

import argparse
import contextlib
import json
import re
import resource
import socket
import statistics
import subprocess
import time
from pathlib import Path

from chart import bar_chart
from harness import SERVER_CORE, Contender, output_of, pinned, print_table, race, ratio, serving, spread

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[2] / "target"
JAR, OUT = TARGET / "asyncio-examples.jar", TARGET / "benchmark"
BACK_ENDS = ["nio", "epoll", "io_uring"]
MOUNTED = ["--add-opens", "java.base/java.lang=ALL-UNNAMED"]
IDLE_CONNECTIONS = 10_000


class Benchmarks:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.load = OUT / "load"
        OUT.mkdir(exist_ok=True)
        output_of(["cc", "-O2", "-o", self.load, HERE.parent / "c" / "load.c", "-lssl"])

    def ours(self, *arguments: object, java: str | None = None, launch: tuple = ("-jar", JAR)) -> list:
        return [java or self.options.java, *launch, "echo-server", "--port", 0, *arguments]

    def peer(self, name: str, *arguments: object, java: str | None = None, flags: tuple = ()) -> list:
        classes = ["--enable-native-access=ALL-UNNAMED", "-cp", self.options.classpath]
        return [java or self.options.java, *flags, *classes, f"io.asyncio.benchmark.{name}", *arguments]

    def compare(self, title: str, mode: str, size: int, contenders: list[Contender]) -> dict:
        contenders = [each for each in contenders if re.search(self.options.servers, each.name)]
        samples = race(self.load, mode, size, contenders, self.options.forks, self.options.rounds)
        rows = []
        for contender in contenders:
            own, base = samples[contender.name], samples.get(contender.baseline)
            figures = [f"{statistics.median(own.rates):,.0f}", spread(own.rates), f"{statistics.median(own.p99s):,.0f}"]
            ratios = [f"{ratio(own.rates, base.rates):.2f}", f"{ratio(own.p99s, base.p99s):.2f}"] if base else ["", ""]
            rows.append([contender.name, *figures, contender.baseline if base else "", *ratios])
        print_table(title, ["Server", "A second", "Spread", "p99, µs", "Against", "Ratio", "p99 ratio"], rows)
        return samples

    def beside_netty(self, kind: list, arguments: list, styles: list[str], back_ends: list[str]) -> list[Contender]:
        contenders = []
        for io in back_ends:
            contenders.append(Contender(f"Netty, {io}", self.peer("RawNetty", io, *kind)))
            for style in styles:
                command = self.ours("--style", style, "--io", io, *arguments)
                contenders.append(Contender(f"{style}, {io}", command, f"Netty, {io}"))
        return contenders

    def echo(self) -> None:
        contenders = self.beside_netty(["tcp"], [], ["protocol", "embedded", "streams"], BACK_ENDS)
        no_flag = self.ours("--style", "streams", launch=("-cp", JAR, "io.asyncio.examples.Main"))
        contenders += [
            Contender("streams, nio, no flag", no_flag, "Netty, nio"),
            Contender("Vert.x", self.peer("VertxEcho"), "Netty, epoll"),
            Contender("virtual threads", self.peer("BlockingEcho"), "Netty, epoll"),
        ]
        for loop, python in [("uvloop", self.options.uvloop_python), ("asyncio", self.options.python)]:
            for style in ["protocol", "streams"]:
                command = [python, HERE / "echo_peer.py", loop, style]
                contenders.append(Contender(f"{loop} {style}", command, "Netty, epoll", warm_up=0.5))
        samples = self.compare("Echo, 1 KiB", "tcp", 1024, contenders)
        print()
        for one, other in [("protocol, io_uring", "uvloop protocol"), ("streams, nio, no flag", "asyncio streams")]:
            if one in samples and other in samples:
                print(f"- {one} against {other}: {ratio(samples[one].rates, samples[other].rates):.2f}")
        if "Netty, epoll" in samples:
            base = samples["Netty, epoll"].rates
            rows = [
                (name, ratio(each.rates, base), name.startswith(("protocol", "streams")))
                for name, each in samples.items()
                if not name.startswith("embedded")
            ]
            (OUT / "echo.svg").write_text(bar_chart("1 KiB echo: round trips a second, to raw Netty on epoll", rows))

    def jdk17(self) -> None:
        java = self.options.java17
        contenders = [Contender("Netty, nio", self.peer("RawNetty", "nio", "tcp", java=java))]
        for style in ["protocol", "embedded", "streams"]:
            contenders.append(Contender(f"{style}, nio", self.ours("--style", style, java=java), "Netty, nio"))
        self.compare("Echo, 1 KiB, on JDK 17", "tcp", 1024, contenders)

    def lines(self) -> None:
        contenders = [Contender("Netty, epoll", self.peer("RawNetty", "epoll", "lines"))]
        contenders += [Contender(f"--lines, {io}", self.ours("--lines", "--io", io), "Netty, epoll") for io in ["nio", "epoll"]]
        self.compare("Lines, 16 to a message", "tcp", 1024, contenders)

    def other(self, title: str, mode: str, size: int, kind: list, arguments: list) -> None:
        self.compare(title, mode, size, self.beside_netty(kind, arguments, ["protocol", "streams"], ["nio"]))

    def large(self) -> None:
        self.other("Echo, 100 KiB", "tcp", 100 * 1024, ["tcp"], [])

    def tls(self) -> None:
        cert, key = OUT / "cert.pem", OUT / "key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost".split()
        subprocess.run([*request, "-keyout", key, "-out", cert], check=True, capture_output=True)
        self.other("TLS echo, 1 KiB", "tls", 1024, ["tls", cert, key], ["--cert", cert, "--key", key])

    def udp(self) -> None:
        self.other("UDP echo, 1 KiB", "udp", 1024, ["udp"], ["--udp"])

    def connections(self) -> None:
        self.other("Connect, echo 64 bytes, close", "connect", 64, ["tcp"], [])

    def jmh(self, java: str, flags: list[str]) -> dict[str, list[float]]:
        result = OUT / "jmh.json"
        settings = f"-f {self.options.forks} -wi 4 -w 1s -i 5 -r 500ms -foe true -rf json -rff {result}".split()
        main = ["-cp", self.options.classpath, "org.openjdk.jmh.Main", "SchedulerBenchmark"]
        quiet = {"check": True, "capture_output": True}
        subprocess.run(pinned(SERVER_CORE, [java, *flags, *main, *settings]), **quiet)
        runs = json.loads(result.read_text())
        return {run["benchmark"].rsplit(".", 1)[1]: sum(run["primaryMetric"]["rawData"], []) for run in runs}

    def scheduler(self) -> None:
        modes = {
            "mounted": (self.options.java, MOUNTED),
            "no flag": (self.options.java, []),
            "JDK 17": (self.options.java17, []),
        }
        python = json.loads(output_of(pinned(SERVER_CORE, [self.options.python, HERE / "scheduler.py"])))
        ours = {name: self.jmh(*mode) for name, mode in modes.items() if re.search(self.options.servers, name)}
        rows = []
        for work, theirs in python.items():
            base = statistics.median(theirs)
            cells = [(statistics.median(mode[work]), spread(mode[work])) for mode in ours.values()]
            rows.append([work, f"{base:,.0f} {spread(theirs)}", *(f"{t:,.0f} {s} ({base / t:.2f}×)" for t, s in cells)])
        print_table("Scheduler: nanoseconds an operation (and speed against CPython)", ["Work", "CPython", *ours], rows)

    def idle_cost(self, command: list) -> tuple[float, float]:
        """The live heap that each idle connection takes, and the CPU seconds that all take in 5 s."""

        def live_heap() -> int:
            histogram = output_of([Path(self.options.java).with_name("jcmd"), server.pid, "GC.class_histogram"])
            return int(histogram.split()[-1])

        with serving(command) as server, contextlib.ExitStack() as stack:
            before = live_heap()
            for _ in range(IDLE_CONNECTIONS):
                client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                client.sendall(b"hello")
                client.recv(5)
            each = (live_heap() - before) / IDLE_CONNECTIONS
            time.sleep(3)
            busy = server.cpu_seconds()
            time.sleep(5)
            return each, server.cpu_seconds() - busy

    def memory(self) -> None:
        per_task = int(output_of(self.peer("SuspendedTasks", flags=("-Xmx4g", *MOUNTED))))
        rows = [["a suspended task, of a million", f"{per_task:,}", ""]]
        for name, command in [("Netty", self.peer("RawNetty", "nio", "tcp")), ("streams", self.ours("--style", "streams"))]:
            each, cpu = self.idle_cost(command)
            rows.append([f"an idle connection, of 10,000: {name}", f"{each:,.0f}", f"{cpu / 5:.1%}"])
        print_table("Memory", ["What", "Bytes of heap", "CPU while idle"], rows)


PARTS = ["echo", "lines", "large", "tls", "udp", "connections", "jdk17", "scheduler", "memory"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classpath", required=True, help="the peers' class path")
    parser.add_argument("--java", required=True, help="JDK 25's java")
    parser.add_argument("--java17", required=True, help="JDK 17's java")
    parser.add_argument("--python", required=True, help="CPython 3.14")
    parser.add_argument("--uvloop-python", default="/usr/bin/python3", help="a Python that has uvloop")
    parser.add_argument("--only", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--servers", default="", help="a pattern that picks rows by name")
    parser.add_argument("--forks", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    benchmarks = Benchmarks(options)
    for part in options.only or PARTS:
        getattr(benchmarks, part)()


if __name__ == "__main__":
    main()
