"""The settings of one run, and the command lines that follow from them."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[2] / "target"
OUT = TARGET / "benchmark"
MOUNTED = ("--add-opens", "java.base/java.lang=ALL-UNNAMED")

type Command = list[object]


@dataclass(frozen=True)
class Settings:
    classpath: str
    java: str
    java17: str
    python: str
    uvloop_python: str
    servers: str
    forks: int
    rounds: int
    seconds: float
    warm_up: float

    def picks(self, row: str) -> bool:
        return re.search(self.servers, row) is not None

    def warmed_longer(self, times: int = 2) -> Self:
        """The compiler shares the one core. Codecs give it more to do, and short operations show the last of its work."""
        return replace(self, warm_up=times * self.warm_up)

    def jvm(self, main: str, *arguments: object, flags: tuple[str, ...] = MOUNTED, java: str = "") -> Command:
        classes = os.pathsep.join([str(TARGET / "test-classes"), str(TARGET / "classes"), self.classpath])
        launch = [java or self.java, *flags, "--enable-native-access=ALL-UNNAMED", "-cp", classes]
        return [*launch, f"io.asyncio.benchmark.{main}", *arguments]

    def script(self, name: str, *arguments: object, python: str = "") -> Command:
        return [python or self.python, "-B", HERE / name, *arguments]
