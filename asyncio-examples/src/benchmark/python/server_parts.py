"""The parts that race servers under a load from outside."""

import dataclasses
import math
import socket
import tempfile

from chart import bar_chart
from harness import Contender, Load, new_certificate, race
from loads import HOST, RedisLoad, echo_load, http2_load, http_load
from report import Figures, middle, print_notes, print_table, ratio, ratio_and_range
from settings import OUT, Settings

# EchoServer's argument for each interface, and its name in the tables.
INTERFACES = {
    "protocol": "Protocol",
    "embedded": "Protocol embedded",
    "buffered": "BufferedProtocol",
    "bytebuf": "ByteBufProtocol",
    "transfer": "streams transferTo",
    "read-into": "streams read(byte[])",
    "read": "streams read(n)",
    "sockets": "raw sockets",
}
NAMES = INTERFACES | {"lines": "streams readLine", "udp-protocol": "DatagramProtocol", "udp-stream": "DatagramStream"}


def compare(settings: Settings, title: str, load: Load, contenders: list[Contender]) -> dict[str, Figures]:
    """Prints a table of the rows that are picked and of their baselines, and returns their rates."""
    picked = {name for each in contenders if settings.picks(each.name) for name in (each.name, each.baseline)}
    contenders = [each for each in contenders if each.name in picked]
    readings = race(settings, load, contenders)
    rates = {name: [[each.rate for each in fork] for fork in forks] for name, forks in readings.items()}
    rows = []
    for each in contenders:
        p99 = middle([[reading.p99_micros for reading in fork] for fork in readings[each.name]])
        base = rates.get(each.baseline)
        against = [each.baseline, ratio_and_range(rates[each.name], base)] if base else ["", ""]
        rows.append([each.name, f"{middle(rates[each.name]):,.0f}", "" if math.isnan(p99) else f"{p99:,.0f}", *against])
    print_table(title, ["Server", "A second", "p99, µs", "Against", "Ratio"], rows)
    return rates


def print_pairs(rates: dict[str, Figures], pairs: list[tuple[str, str]]) -> None:
    print_notes([f"{a} against {b}: {ratio(rates[a], rates[b]):.2f}" for a, b in pairs if a in rates and b in rates])


def beside_netty(
    settings: Settings, io: str, styles: list[str], kind: str = "tcp", tls: tuple[object, ...] = (), label: str = ""
) -> list[Contender]:
    label = label or io
    netty = Contender(f"Netty, {label}", settings.jvm("RawNetty", kind, io, *tls))
    ours = [Contender(f"{NAMES[s]}, {label}", settings.jvm("EchoServer", s, io, *tls), netty.name) for s in styles]
    return [netty, *ours]


def pythons(settings: Settings, loop: str, styles: list[str], baseline: str = "Netty, nio") -> list[Contender]:
    python = settings.uvloop_python if loop == "uvloop" else settings.python
    return [
        Contender(f"{loop} {style}", settings.script("echo_peer.py", loop, style, python=python), baseline, jit=False)
        for style in styles
    ]


def echo(settings: Settings) -> None:
    base = "Netty, epoll"
    contenders = [
        *beside_netty(settings, "nio", list(INTERFACES)),
        # Raw sockets have a selector of their own, whatever the back end.
        *beside_netty(settings, "epoll", [style for style in INTERFACES if style != "sockets"]),
        *beside_netty(settings, "io_uring", ["transfer", "read-into"]),
        Contender("Vert.x", settings.jvm("VertxEcho"), base),
        Contender("virtual threads", settings.jvm("BlockingEcho"), base),
        *pythons(settings, "uvloop", ["protocol", "streams"], base),
        *pythons(settings, "asyncio", ["protocol", "streams", "sockets"], base),
    ]
    rates = compare(settings.warmed_longer(), "Echo, 1 KiB", echo_load("tcp", 1024), contenders)
    print_pairs(
        rates,
        [
            ("BufferedProtocol, epoll", "uvloop protocol"),
            ("ByteBufProtocol, epoll", "uvloop protocol"),
            ("streams read(n), epoll", "uvloop streams"),
            ("raw sockets, nio", "asyncio sockets"),
        ],
    )
    if base in rates:
        bars = [
            (name, ratio(each, rates[base]), name.startswith(tuple(INTERFACES.values())))
            for name, each in rates.items()
            if not name.endswith(("nio", "io_uring"))
        ]
        (OUT / "echo.svg").write_text(bar_chart("1 KiB echo: round trips a second, to raw Netty on epoll", bars))


def large(settings: Settings) -> None:
    contenders = beside_netty(settings, "nio", [style for style in INTERFACES if style != "embedded"])
    contenders += pythons(settings, "uvloop", ["protocol", "streams"])
    contenders += pythons(settings, "asyncio", ["protocol", "streams", "sockets"])
    compare(settings, "Echo, 100 KiB", echo_load("tcp", 100 * 1024), contenders)


def http(settings: Settings) -> None:
    contenders = [
        Contender("Netty", settings.jvm("HttpHello", "netty", 1)),
        Contender("MessageStream", settings.jvm("HttpHello", "messages", 1), "Netty"),
    ]
    compare(settings.warmed_longer(4), "HTTP, with a timeout on each `receive`", http_load, contenders)


def http2(settings: Settings) -> None:
    contenders = [
        Contender("Netty", settings.jvm("HttpHello", "netty", 2)),
        Contender("MessageHandler", settings.jvm("HttpHello", "messages", 2), "Netty"),
    ]
    compare(settings.warmed_longer(4), "HTTP/2, 32 requests at a time on each of 8 connections", http2_load, contenders)


def redis(settings: Settings) -> None:
    # Redis takes port 0 to mean no TCP at all.
    with socket.create_server((HOST, 0)) as placeholder:
        port = placeholder.getsockname()[1]
    with tempfile.TemporaryDirectory() as empty:
        itself = ["redis-server", "--bind", HOST, "--port", port, "--save", "", "--appendonly", "no", "--dir", empty]
        contenders = [
            Contender("Redis", itself, jit=False),
            Contender("StreamReader", settings.jvm("RedisStore", "streams"), "Redis"),
            Contender("Netty", settings.jvm("RedisStore", "netty")),
            Contender("MessageStream", settings.jvm("RedisStore", "messages"), "Netty"),
        ]
        compare(settings.warmed_longer(), "GET and SET, 32 to a pipeline", RedisLoad(), contenders)


def tls(settings: Settings) -> None:
    cert, key = new_certificate()
    contenders = beside_netty(settings, "nio", ["protocol"], "tls", ("JDK", cert, key), "JDK")
    contenders += beside_netty(settings, "nio", ["protocol"], "tls", ("OPENSSL", cert, key), "BoringSSL")
    compare(settings.warmed_longer(), "TLS echo, 1 KiB", echo_load("tls", 1024), contenders)
    compare(settings, "TLS echo, 100 KiB", echo_load("tls", 100 * 1024), contenders)


def udp(settings: Settings) -> None:
    contenders = beside_netty(settings, "nio", ["udp-protocol", "udp-stream"], "udp")
    compare(settings, "UDP echo, 1 KiB", echo_load("udp", 1024), contenders + pythons(settings, "asyncio", ["udp"]))


def beside_both(settings: Settings, title: str, load: Load) -> None:
    contenders = beside_netty(settings, "nio", ["protocol", "read"])
    compare(settings, title, load, contenders + pythons(settings, "asyncio", ["protocol", "streams"]))


def connections(settings: Settings) -> None:
    beside_both(settings, "Accept, echo 64 bytes, close", echo_load("connect", 64))


def one(settings: Settings) -> None:
    beside_both(settings, "Echo, 1 KiB, on one connection", echo_load("tcp", 1024, 1))


def many(settings: Settings) -> None:
    # Each round also opens all its connections and echoes once on each, which is slow and warms the server.
    fewer = dataclasses.replace(settings, rounds=min(settings.rounds, 3), warm_up=settings.warm_up / 2)
    # A short round would measure only whether the collection that moves the new connections falls into it.
    longer = dataclasses.replace(fewer, seconds=15 * settings.seconds)
    beside_both(longer, "Echo, 1 KiB, on 10,000 connections", echo_load("tcp", 1024, 10_000))


def lines(settings: Settings) -> None:
    compare(settings, "Lines, 16 to a message", echo_load("tcp", 1024), beside_netty(settings, "nio", ["lines"], "lines"))


def echo_jdks(settings: Settings) -> None:
    no_flag = Contender("streams read(n), no flag", settings.jvm("EchoServer", "read", "nio", flags=()), "Netty, nio")
    on_17 = dataclasses.replace(settings, java=settings.java17)
    contenders = [*beside_netty(settings, "nio", []), no_flag]
    contenders += beside_netty(on_17, "nio", ["protocol", "transfer", "read"], label="JDK 17")
    compare(settings, "Echo, 1 KiB, with no flag and on JDK 17", echo_load("tcp", 1024), contenders)
