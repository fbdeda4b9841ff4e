"""The part that weighs suspended tasks and idle connections. Sizes do not vary between forks, so it runs once."""

import contextlib
import socket
import time
from pathlib import Path

from harness import output_of, serving, warm_up
from loads import HOST, echo_load
from report import print_table
from settings import MOUNTED, Command, Settings

IDLE_CONNECTIONS = 10_000
IDLE_SECONDS = 3


def idle_cost(settings: Settings, command: Command) -> tuple[float, float]:
    """The live heap that each idle connection takes, and the share of a core that all take."""

    def live_heap() -> int:
        return int(output_of([Path(settings.java).with_name("jcmd"), server.pid, "GC.class_histogram"]).split()[-1])

    with serving(command) as server, contextlib.ExitStack() as stack:
        # A task's stack is made of far larger frames until the compiler has dealt with them.
        warm_up(echo_load("tcp", 1024, 2000), server.port, 2 * settings.warm_up)
        time.sleep(1)
        before = live_heap()
        for _ in range(IDLE_CONNECTIONS):
            client = stack.enter_context(socket.create_connection((HOST, server.port), timeout=10))
            client.sendall(b"hello")
            if (reply := client.recv(5)) != b"hello":
                raise SystemExit(f"The echo of hello was {reply!r}")
        each = (live_heap() - before) / IDLE_CONNECTIONS
        # The compiler is still at work.
        time.sleep(IDLE_SECONDS)
        busy = server.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        return each, (server.cpu_seconds() - busy) / IDLE_SECONDS


def memory(settings: Settings) -> None:
    per_task = int(output_of(settings.jvm("SuspendedTasks", flags=("-Xmx4g", *MOUNTED))))
    netty, netty_cpu = idle_cost(settings, settings.jvm("RawNetty", "tcp", "nio"))
    ours, our_cpu = idle_cost(settings, settings.jvm("EchoServer", "transfer", "nio"))
    rows = [
        ["a suspended task, of a million", f"{per_task:,}", ""],
        ["an idle connection, of 10,000: Netty", f"{netty:,.0f}", f"{netty_cpu:.1%}"],
        ["an idle connection, of 10,000: streams", f"{ours:,.0f}", f"{our_cpu:.1%}"],
        ["the streams' part, beyond Netty's", f"{ours - netty:,.0f}", ""],
    ]
    print_table("Memory", ["What", "Bytes of heap", "CPU while idle"], rows)
