"""Holds our TLS against OpenSSL's command line and CPython's ssl, in both directions and on loopback alone.

    python3.14 .ci/checks/tls_interop.py asyncio-examples/target/asyncio-examples.jar [JAVA]

It needs `openssl` on the PATH, and the `java` of a JDK. It makes its certificates as it runs.
"""

import argparse
import asyncio
import contextlib
import functools
import random
import re
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 60
MESSAGE = "hello over TLS"
VERSIONS = {"-tls1_2": ssl.TLSVersion.TLSv1_2, "-tls1_3": ssl.TLSVersion.TLSv1_3}


def expect(condition: object, detail: object) -> None:
    if not condition:
        raise AssertionError(detail)


@dataclass(frozen=True)
class Identity:
    cert: str
    key: str


class Rig:
    """The certificates, and the ways to start our side."""

    def __init__(self, java: str, jar: str, directory: Path) -> None:
        self.directory = directory
        self.examples = [java, "-jar", jar]
        self.peer = [java, "-cp", jar, str(Path(__file__).with_name("StartTlsPeer.java"))]
        self.ca = str(directory / "ca.pem")
        self.openssl("req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.pem -days 2 -subj /CN=Authority"
                     " -addext keyUsage=keyCertSign")
        local = "DNS:localhost,IP:127.0.0.1"
        self.rsa = self.issue("rsa", "genrsa -traditional -out rsa.key 2048", local)
        self.ec = self.issue("ec", "ecparam -name prime256v1 -genkey -out ec.key", local)
        self.other = self.issue("other", "genpkey -algorithm RSA -out other.key", "DNS:other.test")

    def openssl(self, arguments: str) -> None:
        subprocess.run(["openssl", *arguments.split()], cwd=self.directory, check=True, capture_output=True)

    def issue(self, name: str, make_key: str, names: str) -> Identity:
        self.openssl(make_key)
        self.openssl(f"req -x509 -key {name}.key -out {name}.pem -CA ca.pem -CAkey ca.key -days 2 -subj /CN={name}"
                     f" -addext basicConstraints=CA:FALSE -addext subjectAltName={names}")
        return Identity(str(self.directory / f"{name}.pem"), str(self.directory / f"{name}.key"))

    def echo_server(self, style: str, identity: Identity) -> contextlib.AbstractContextManager[int]:
        return listening([*self.examples, "echo-server", "--port", "0", "--style", style,
                          "--cert", identity.cert, "--key", identity.key], quiet=True)

    def starttls_server(self, identity: Identity) -> contextlib.AbstractContextManager[int]:
        return listening([*self.peer, "server", identity.cert, identity.key], quiet=True)

    def echo_client(self, style: str, host: str, port: int, message: str = MESSAGE) -> subprocess.CompletedProcess[str]:
        return finish([*self.examples, "echo-client", "--style", style, "--host", host, "--port", str(port),
                       "--ca", self.ca, message])

    def starttls_client(self, port: int) -> subprocess.CompletedProcess[str]:
        return finish([*self.peer, "client", self.ca, str(port), MESSAGE])

    def client_context(self, version: ssl.TLSVersion) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.ca)
        context.minimum_version = context.maximum_version = version
        return context


def finish(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@contextlib.contextmanager
def started(command: list[str], errors: object) -> Iterator[subprocess.Popen[str]]:
    """A child that is killed when it outstays its time, so that no read from it can hang."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True) as child:
        deadline = threading.Timer(3 * PATIENCE, child.kill)
        deadline.start()
        try:
            yield child
        finally:
            deadline.cancel()
            child.kill()


@contextlib.contextmanager
def listening(command: list[str], quiet: bool = False) -> Iterator[int]:
    """Gives the port that a server announces. A quiet one must log no failure meanwhile."""
    with tempfile.TemporaryFile("w+") as errors, started(command, errors) as server:
        announced = next(filter(None, (re.search(r"127\.0\.0\.1:(\d+)", line) for line in server.stdout)), None)
        if announced:
            yield int(announced[1])
        errors.seek(0)
        logged = errors.read()
        expect(announced and not (quiet and re.search("WARNING|SEVERE|Exception", logged)), logged)


def s_client(rig: Rig, port: int, name: str, *options: str) -> str:
    """The echo of one line, or else what openssl had to say."""
    command = ["openssl", "s_client", "-connect", f"127.0.0.1:{port}", "-CAfile", rig.ca, "-verify_hostname", name,
               "-verify_return_error", "-quiet", "-no_ign_eof", *options]
    with started(command, subprocess.PIPE) as client:
        client.stdin.write(MESSAGE + "\n")
        client.stdin.flush()
        reply = client.stdout.readline()
        _, errors = client.communicate(timeout=PATIENCE)
        return reply.strip() if client.returncode == 0 else errors


@contextlib.contextmanager
def python_server(identity: Identity, version: ssl.TLSVersion, starttls: bool) -> Iterator[tuple[int, list[str]]]:
    """Echoes for one client. The list then tells how that ended: "close_notify", or the failure."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.cert, identity.key)
    context.minimum_version = context.maximum_version = version
    ending: list[str] = []

    def serve() -> None:
        try:
            with listener.accept()[0] as plain:
                plain.settimeout(PATIENCE)
                if starttls:
                    plain.sendall(b"220 ready\r\n")
                    expect(plain.recv(10, socket.MSG_WAITALL) == b"STARTTLS\r\n", "no STARTTLS")
                    plain.sendall(b"220 go ahead\r\n")
                with context.wrap_socket(plain, server_side=True, suppress_ragged_eofs=False) as client:
                    while data := client.recv(65536):
                        client.sendall(data)
            ending.append("close_notify")
        except OSError as failure:
            ending.append(str(failure))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()[1], ending
        finally:
            thread.join()


async def asyncio_exchange(port: int, context: ssl.SSLContext, starttls: bool) -> None:
    async with asyncio.timeout(PATIENCE):
        if starttls:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            await reader.readline()
            writer.write(b"STARTTLS\r\n")
            await reader.readline()
            await writer.start_tls(context, server_hostname="localhost")
        else:
            reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
        lines = random.Random(1).randbytes(1 << 20) + b"\n"
        writer.write(lines)
        expect(await reader.readexactly(len(lines)) == lines, "the echo differs")
        writer.close()
        await writer.wait_closed()


def ssl_exchange(port: int, context: ssl.SSLContext) -> None:
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as plain:
        with context.wrap_socket(plain, server_hostname="localhost", suppress_ragged_eofs=False) as server:
            server.sendall(b"ping")
            expect(server.recv(4) == b"ping", "the echo differs")
            server.unwrap()  # Fails unless our close_notify comes.


def expect_reply(client: subprocess.CompletedProcess[str], reply: str) -> None:
    expect(client.returncode == 0 and client.stdout.strip() == reply, client)


def expect_wrong_name(client: subprocess.CompletedProcess[str]) -> None:
    expect(client.returncode == 1 and not client.stdout and "No subject alternative" in client.stderr, client)


def their_clients_against_our_server(rig: Rig, style: str) -> None:
    with rig.echo_server(style, rig.ec if style == "streams" else rig.rsa) as port:
        refusal = s_client(rig, port, "other.test")
        expect("hostname mismatch" in refusal, refusal)
        for option, version in VERSIONS.items():
            reply = s_client(rig, port, "localhost", option)
            expect(reply == MESSAGE, reply)
            ssl_exchange(port, rig.client_context(version))
            asyncio.run(asyncio_exchange(port, rig.client_context(version), starttls=False))


def their_starttls_against_our_server(rig: Rig) -> None:
    with rig.starttls_server(rig.ec) as port:
        refusal = s_client(rig, port, "other.test", "-starttls", "smtp")
        expect("hostname mismatch" in refusal, refusal)
        for option, version in VERSIONS.items():
            reply = s_client(rig, port, "localhost", option, "-starttls", "smtp")
            expect(reply == MESSAGE, reply)
            asyncio.run(asyncio_exchange(port, rig.client_context(version), starttls=True))


def our_client_against_s_server(rig: Rig, style: str) -> None:
    def s_server(identity: Identity, *options: str) -> contextlib.AbstractContextManager[int]:
        return listening(["openssl", "s_server", "-accept", "127.0.0.1:0", "-cert", identity.cert,
                          "-key", identity.key, "-rev", *options])

    for option in VERSIONS:
        with s_server(rig.rsa, option) as port:
            expect_reply(rig.echo_client(style, "localhost", port, MESSAGE + "\n"), MESSAGE[::-1])
    with s_server(rig.other) as port:
        expect_wrong_name(rig.echo_client(style, "localhost", port))


def our_client_against_cpython(rig: Rig, style: str) -> None:
    starttls = style == "starttls"

    def ask(host: str, port: int) -> subprocess.CompletedProcess[str]:
        return rig.starttls_client(port) if starttls else rig.echo_client(style, host, port)

    for host, version in zip(("localhost", "127.0.0.1"), VERSIONS.values()):
        with python_server(rig.ec, version, starttls) as (port, ending):
            expect_reply(ask(host, port), MESSAGE)
        expect(ending == ["close_notify"], ending)
        with python_server(rig.other, version, starttls) as (port, ending):
            expect_wrong_name(ask(host, port))
        expect("ALERT" in ending[0], ending)


def in_styles(check: Callable[[Rig, str], None], *styles: str) -> dict[str, Callable[[Rig], None]]:
    return {f"{check.__name__} ({style})": functools.partial(check, style=style) for style in styles}


CHECKS = {
    **in_styles(their_clients_against_our_server, "protocol", "streams", "embedded"),
    "their_starttls_against_our_server": their_starttls_against_our_server,
    **in_styles(our_client_against_s_server, "protocol", "streams"),
    **in_styles(our_client_against_cpython, "protocol", "streams", "starttls"),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jar")
    parser.add_argument("java", nargs="?", default="java")
    options = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as directory:
        rig = Rig(options.java, options.jar, Path(directory))
        for name, check in CHECKS.items():
            try:
                check(rig)
                print(f"ok     {name}", flush=True)
            except (AssertionError, OSError, EOFError, subprocess.SubprocessError) as failure:
                failures += 1
                print(f"FAILED {name}: {failure!r}", flush=True)
    print(f"{len(CHECKS) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
