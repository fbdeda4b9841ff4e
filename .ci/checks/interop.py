#!/usr/bin/env python3
"""Has nc and CPython's asyncio talk to our echo server, and our client to an asyncio server, on loopback.

    interop.py java -jar asyncio-examples.jar
"""

import asyncio
import subprocess
import sys

from wire import HOST, Subject, expect

MESSAGE = "grüß dich"


class UdpEcho(asyncio.DatagramProtocol):
    def connection_made(self, transport):
        self.transport = transport

    def datagram_received(self, data, address):
        self.transport.sendto(data, address)


async def echo(reader, writer):
    while data := await reader.read(100):
        writer.write(data)
        await writer.drain()
    writer.close()


async def asyncio_client(port: int) -> bytes:
    reader, writer = await asyncio.open_connection(HOST, port)
    writer.write(MESSAGE.encode())
    writer.write_eof()
    reply = await reader.read()
    writer.close()
    await writer.wait_closed()
    return reply


def our_server(subject: Subject) -> None:
    with subject.serving() as server:
        nc = subprocess.run(["nc", "-N", HOST, str(server.port)], input=MESSAGE.encode(), capture_output=True, timeout=20)
        expect(nc.stdout == MESSAGE.encode(), f"nc got {nc.stdout!r}")
        reply = asyncio.run(asyncio.wait_for(asyncio_client(server.port), 20))
        expect(reply == MESSAGE.encode(), f"asyncio got {reply!r}")


async def our_client(subject: Subject) -> None:
    udp, _ = await asyncio.get_running_loop().create_datagram_endpoint(UdpEcho, (HOST, 0))
    async with await asyncio.start_server(echo, HOST, 0) as tcp:
        for options in [("--port", tcp.sockets[0].getsockname()[1]), ("--udp", "--port", udp.get_extra_info("sockname")[1])]:
            client = await asyncio.create_subprocess_exec(*subject.line("echo-client", *options, "hello"), stdout=subprocess.PIPE)
            printed, _ = await asyncio.wait_for(client.communicate(), 30)
            expect((client.returncode, printed) == (0, b"hello\n"), f"our client printed {printed!r}")
    udp.close()


if __name__ == "__main__":
    for style in ["protocol", "streams"]:
        our_server(Subject(sys.argv[1:], style, []))
        asyncio.run(our_client(Subject(sys.argv[1:], style, [])))
        print("ok    ", style, "with nc and asyncio, in both directions")
