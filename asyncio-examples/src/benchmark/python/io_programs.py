"""The programs of IoPrograms.java, for CPython."""

import asyncio
import contextlib
import random
import socket
import ssl
import sys
import tempfile
from asyncio import StreamReader, StreamWriter
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable

from echo_peer import HOST, echo
from stopwatch import on_loop, serve
from task_programs import in_tasks

AUDIENCE = 1000
SMALL, MEDIUM, LARGE, HUGE = (random.randbytes(size) for size in (64, 1024, 64 * 1024, 32 << 20))
LINE = b"x" * 60_000 + b"\n"


async def connections(n: int, serving: ssl.SSLContext | None = None, dialling: ssl.SSLContext | None = None) -> int:
    async def greet(_: StreamReader, writer: StreamWriter) -> None:
        writer.write(SMALL)
        writer.close()

    async def work() -> int:
        right = 0
        for _ in range(n // 10):
            reader, writer = await asyncio.open_connection(*address, ssl=dialling)
            right += await reader.read() == SMALL
            writer.close()
        return right

    async with await asyncio.start_server(greet, HOST, 0, ssl=serving) as server:
        address = server.sockets[0].getsockname()
        return await in_tasks(10, work)


async def refusals(n: int) -> int:
    right = 0
    with socket.socket() as deaf:
        deaf.bind((HOST, 0))
        for _ in range(n):
            try:
                await asyncio.open_connection(*deaf.getsockname())
            except ConnectionRefusedError:
                right += 1
    return right


async def transfers(n: int, message: bytes, read: Callable[[StreamReader], Awaitable[bytes]]) -> int:
    async def send(_: StreamReader, writer: StreamWriter) -> None:
        for _ in range(n):
            writer.write(message)
            await writer.drain()
        writer.close()

    right = 0
    async with await asyncio.start_server(send, HOST, 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        for _ in range(n):
            right += await read(reader) == message
        writer.close()
    return right


async def unix_echoes(n: int) -> int:
    async def work() -> int:
        right = 0
        reader, writer = await asyncio.open_unix_connection(path)
        for _ in range(n // 10):
            writer.write(MEDIUM)
            await writer.drain()
            right += await reader.readexactly(len(MEDIUM)) == MEDIUM
        writer.close()
        return right

    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/socket"
        async with await asyncio.start_unix_server(echo, path):
            return await in_tasks(10, work)


class Room:
    def __init__(self) -> None:
        self.listeners: list[tuple[StreamReader, StreamWriter]] = []
        self.members: list[StreamWriter] = []

    async def broadcasts(self, n: int) -> int:
        if not self.members:
            await self.fill()
        right = 0
        for _ in range(n // AUDIENCE):
            for member in self.members:
                member.write(SMALL)
                await member.drain()
            for reader, _ in self.listeners:
                right += await reader.readexactly(len(SMALL)) == SMALL
        return right

    async def fill(self) -> None:
        arrivals = asyncio.Queue[StreamWriter]()
        with contextlib.closing(await asyncio.start_server(lambda _, writer: arrivals.put(writer), HOST, 0)) as server:
            for _ in range(AUDIENCE):
                self.listeners.append(await asyncio.open_connection(*server.sockets[0].getsockname()))
                self.members.append(await arrivals.get())


async def pipes(n: int) -> int:
    async def feed(stdin: StreamWriter) -> None:
        for _ in range(n):
            stdin.write(LARGE)
            await stdin.drain()
        stdin.close()

    cat = await asyncio.create_subprocess_exec("cat", stdin=PIPE, stdout=PIPE, stderr=PIPE)
    assert cat.stdin and cat.stdout
    right = 0
    async with asyncio.TaskGroup() as group:
        group.create_task(feed(cat.stdin))
        for _ in range(n):
            right += await cat.stdout.readexactly(len(LARGE)) == LARGE
    await cat.wait()
    return right


if __name__ == "__main__":
    cert, key = sys.argv[1:]
    server_tls, client_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=cert)
    server_tls.load_cert_chain(cert, key)
    with asyncio.Runner() as runner:
        by_openssl = on_loop(runner, 10, lambda n: connections(n, server_tls, client_tls))
        serve(
            {
                "connect, read 64 bytes, close": on_loop(runner, 100, connections),
                "the same with TLS": by_openssl,
                "the same with TLS by BoringSSL": by_openssl,
                "a refused connect": on_loop(runner, 10, refusals),
                "a line of 60 KB": on_loop(runner, 200, lambda n: transfers(n, LINE, StreamReader.readline)),
                "one write of 32 MiB": on_loop(runner, 1, lambda n: transfers(n, HUGE, lambda r: r.readexactly(len(HUGE)))),
                "Unix socket echo, 1 KiB": on_loop(runner, 1000, unix_echoes),
                "broadcast to 1,000 clients, for each": on_loop(runner, AUDIENCE, Room().broadcasts),
                "64 KiB through the pipes of `cat`": on_loop(runner, 500, pipes),
            }
        )
