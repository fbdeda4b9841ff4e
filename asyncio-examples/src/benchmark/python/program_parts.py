"""The parts whose programs time themselves, each language in one process. The processes take turns on one core."""

import contextlib
import re
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import geometric_mean, median

from harness import LOAD_CORE, SERVER_CORE, in_turn, new_certificate, pinned
from report import Figures, middle, print_notes, print_table, ratio, ratio_and_range, ratios_by_fork
from settings import Command, Settings

OURS, BARE, KOTLIN, CPYTHON = "Ours", "Bare threads", "Kotlin", "CPython"
# These are features on top of tasks, so they stay out of the mean of the task operations.
FEATURES = re.compile("pending|AsyncSequence|Select")
PATIENCE_SECONDS = 120

# Nanoseconds an operation, by program and then by runtime.
type Timings = dict[str, dict[str, Figures]]


class Stopwatch:
    """The other end of Stopwatch.java and stopwatch.py."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.programs = self.answer("its start").split("\t")

    def answer(self, question: str) -> str:
        assert self.process.stdout
        watchdog = threading.Timer(PATIENCE_SECONDS, self.process.kill)
        watchdog.start()
        try:
            line = self.process.stdout.readline()
        finally:
            watchdog.cancel()
        if not line:
            raise SystemExit(f"A stopwatch failed or hung in {question}")
        return line.rstrip("\n")

    def time(self, program: str, seconds: float) -> float:
        print(seconds, program, file=self.process.stdin, flush=True)
        return float(self.answer(program))


@contextlib.contextmanager
def started(command: Command) -> Iterator[Stopwatch]:
    pipe = subprocess.PIPE
    with subprocess.Popen(pinned(SERVER_CORE, command), stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield Stopwatch(process)
        finally:
            process.kill()


def time_all(settings: Settings, runtimes: dict[str, Command], picks: Callable[[str], bool], share: float) -> Timings:
    """Each program gets `share` of a server's warm-up, and half that share of a round."""
    timings: Timings = defaultdict(lambda: {name: [[] for _ in range(settings.forks)] for name in runtimes})
    for fork in range(settings.forks):
        with contextlib.ExitStack() as stack:
            watches = {name: stack.enter_context(started(command)) for name, command in runtimes.items()}
            programs = list(filter(picks, watches[OURS].programs))
            for name, watch in watches.items():
                # Twice over, since a later program undoes what the compiler assumed for an earlier one.
                for program in filter(watch.programs.__contains__, programs * 2):
                    watch.time(program, 0.01 if name == CPYTHON else settings.warm_up * share / 2)
            for number in range(settings.rounds):
                for program in programs:
                    for name in in_turn(watches, number):
                        if program in watches[name].programs:
                            took = watches[name].time(program, settings.seconds * share / 2)
                            timings[program][name][fork].append(took)
    return timings


def nanos(figures: Figures) -> str:
    if not all(figures):
        return ""
    value = middle(figures)
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def print_timings(title: str, timings: Timings, peers: list[str]) -> None:
    rows = [
        [program, *map(nanos, times.values()), *(f"{ratio(times[peer], times[OURS]):.2f}" for peer in peers)]
        for program, times in timings.items()
    ]
    runtimes = next(iter(timings.values()), {})
    print_table(f"{title}: nanoseconds an operation", ["Work", *runtimes, *(f"Speed to {peer}" for peer in peers)], rows)


def tasks(settings: Settings) -> None:
    runtimes = {
        OURS: settings.jvm("TaskPrograms"),
        BARE: settings.jvm("BareTaskPrograms"),
        KOTLIN: settings.jvm("KotlinTaskPrograms"),
        CPYTHON: settings.script("task_programs.py"),
    }
    # Until the stopwatch's own frames are compiled, they slow every stack trace.
    timings = time_all(settings.warmed_longer(), runtimes, settings.picks, share=0.2)
    print_timings("Tasks", timings, [KOTLIN, CPYTHON])
    if core := {program: times for program, times in timings.items() if not FEATURES.search(program)}:
        forks = zip(*(ratios_by_fork(times[KOTLIN], times[OURS]) for times in core.values()), strict=True)
        speed, slowest = min((ratio(times[CPYTHON], times[OURS]), program) for program, times in core.items())
        print_notes(
            [
                f"Geometric mean of the {len(core)} task operations, to Kotlin: {median(map(geometric_mean, forks)):.2f}",
                f"The slowest of them to CPython: {speed:.2f} ({slowest})",
                *(
                    f"Bare threads to CPython: {ratio_and_range(times[CPYTHON], times[BARE])} ({program})"
                    for program, times in core.items()
                    if all(times[BARE])
                ),
            ]
        )


def wide(settings: Settings) -> None:
    files = new_certificate()
    runtimes = {OURS: settings.jvm("IoPrograms", *files), CPYTHON: settings.script("io_programs.py", *files)}
    print_timings("I/O within one loop", time_all(settings, runtimes, settings.picks, share=1), [CPYTHON])


def starts(settings: Settings) -> None:
    runtimes = {OURS: settings.jvm("StartPrograms"), CPYTHON: settings.script("start_programs.py")}
    print_timings("Starts", time_all(settings, runtimes, settings.picks, share=1), [CPYTHON])


def task_jdks(settings: Settings) -> None:
    def picks(program: str) -> bool:
        return settings.picks(program) and re.search("among 100|to a group|round trip", program) is not None

    runtimes = {
        OURS: settings.jvm("TaskPrograms"),
        "No flag": settings.jvm("TaskPrograms", flags=()),
        # Here each switch also wakes the JDK's other carrier.
        "No flag, two cores": ["taskset", "-c", f"{SERVER_CORE},{LOAD_CORE}", *settings.jvm("TaskPrograms", flags=())],
        "JDK 17": settings.jvm("TaskPrograms", flags=(), java=settings.java17),
        CPYTHON: settings.script("task_programs.py"),
    }
    print_timings("Tasks with no flag and on JDK 17", time_all(settings, runtimes, picks, share=0.3), [])
