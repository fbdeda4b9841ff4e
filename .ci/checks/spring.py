"""Drives the app of .ci/checks/spring with curl.   spring.py JAVA [JVM FLAGS]..., in that app's built folder."""
import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LOG = Path("app.log")
UNDER_AGENT = any(flag.startswith("-javaagent") for flag in sys.argv)
with socket.create_server(("127.0.0.1", 0)) as probe:
    PORT = probe.getsockname()[1]


def command(path, *flags):
    return ["curl", "-s", "--noproxy", "*", "-m", "60", *flags, f"http://127.0.0.1:{PORT}{path}"]


def get(path, *flags):
    return subprocess.run(command(path, *flags), capture_output=True, text=True).stdout


def logged(text, seconds=10):
    deadline = time.monotonic() + seconds
    while text not in LOG.read_text():
        assert time.monotonic() < deadline, f"the log lacks '{text}'"
        time.sleep(0.02)


def keeps_its_context(number):
    trace = f"{number + 1:032x}"
    seen = json.loads(get(f"/context?user=u{number}", "-H", f"traceparent: 00-{trace}-{1:016x}-01"))
    assert trace in seen.pop("sent") and len(seen) == 6, seen
    for place in seen.values():
        user, span, in_mdc = place.split()
        # The agent gives its trace id to each log event, and not to the MDC.
        assert (user, span) == (f"u{number}", trace) and (UNDER_AGENT or in_mdc == trace), (trace, seen)


def check(app):
    logged("Started Shop", 120)
    keeps_its_context(0)
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(keeps_its_context, range(100)))
    print("ok     each of 100 requests keeps its own MDC and trace")
    assert get("/product?delay=10") == "price and stock"
    assert get("/product?delay=60001") == "too late"
    logged("ended stock 60001")
    print("ok     it fans out, and the deadline cancels the back end")
    with subprocess.Popen(command("/part?name=left&delay=60000")) as client:
        logged("began left")
        client.kill()
    logged("ended left")
    print("ok     a client that leaves cancels its task")
    with subprocess.Popen(command("/part?name=last&delay=60000"), stdout=subprocess.DEVNULL):
        logged("began last")
        app.terminate()
        logged("ended last")
        app.wait(40)
    print("ok     a shutdown ends the tasks")


with LOG.open("w") as log:
    start = [*sys.argv[1:], "-cp", "target/classes:lib/*", "example.Shop", f"--server.port={PORT}"]
    with subprocess.Popen(start, stdout=log, stderr=log) as started:
        try:
            check(started)
        except BaseException:
            print(LOG.read_text()[-6000:])
            raise
        finally:
            started.kill()
