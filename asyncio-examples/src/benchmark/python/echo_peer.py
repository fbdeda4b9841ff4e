"""An echo server on asyncio or uvloop:  echo_peer.py asyncio|uvloop protocol|streams|sockets|udp"""

import asyncio
import contextlib
import socket
import sys
from typing import Any

HOST = "127.0.0.1"
CHUNK = 128 * 1024
BACKLOG = 4096


class Echo(asyncio.Protocol):
    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.transport.write(data)

    def pause_writing(self) -> None:
        self.transport.pause_reading()

    def resume_writing(self) -> None:
        self.transport.resume_reading()


class UdpEcho(asyncio.DatagramProtocol):
    def connection_made(self, transport: Any) -> None:
        self.transport = transport

    def datagram_received(self, data: bytes, sender: tuple[str, int]) -> None:
        self.transport.sendto(data, sender)


async def echo(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(CHUNK):
            writer.write(data)
            await writer.drain()


async def echo_socket(client: socket.socket) -> None:
    loop = asyncio.get_running_loop()
    with client, contextlib.suppress(ConnectionError):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        while data := await loop.sock_recv(client, CHUNK):
            await loop.sock_sendall(client, data)


def announce(address: tuple[str, int]) -> None:
    print(f"Serving on {HOST}:{address[1]}", flush=True)


async def main(style: str) -> None:
    loop = asyncio.get_running_loop()
    if style == "sockets":
        listener = socket.create_server((HOST, 0), backlog=BACKLOG)
        listener.setblocking(False)
        announce(listener.getsockname())
        async with asyncio.TaskGroup() as group:
            while True:
                client, _ = await loop.sock_accept(listener)
                group.create_task(echo_socket(client))
    elif style == "udp":
        transport, _ = await loop.create_datagram_endpoint(UdpEcho, (HOST, 0))
        announce(transport.get_extra_info("sockname"))
        await asyncio.Event().wait()
    else:
        if style == "protocol":
            server = await loop.create_server(Echo, HOST, 0, backlog=BACKLOG)
        else:
            server = await asyncio.start_server(echo, HOST, 0, backlog=BACKLOG)
        announce(server.sockets[0].getsockname())
        await server.serve_forever()


if __name__ == "__main__":
    loop_factory = None
    if sys.argv[1] == "uvloop":
        import uvloop

        loop_factory = uvloop.new_event_loop
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(main(sys.argv[2]))
