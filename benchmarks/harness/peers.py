"""An MQTT broker and a PostgreSQL server of our own, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from harness.cluster import LOOPBACK, await_listener, find_free_port, run_daemon
from harness.process import execute

CONNECT = b"\x10\x0c\x00\x04MQTT\x04\x02\x00\x00\x00\x00"
PING = b"\xc0\x00"
ANSWER_SIZE = 4  # Of CONNACK and PUBACK.


@contextmanager
def run_broker(folder: Path) -> Iterator[int]:
    """Gives its port. It queues any number of messages for a client that is away."""
    port = find_free_port()
    settings = folder / "mosquitto.conf"
    settings.write_text(
        f"listener {port} {LOOPBACK}\nallow_anonymous true\n"
        "max_queued_messages 0\nqueue_qos0_messages true\n"
    )
    with run_daemon("/usr/sbin/mosquitto", "-c", settings):
        await_listener(port)
        yield port


def publish(port: int, topic: str, payloads: Iterable[str], qos: int) -> None:
    """Returns once the broker has them. Each must be short enough for a length of one byte."""
    packets = []
    for number, payload in enumerate(payloads):
        identifier = (number % 65535 + 1).to_bytes(2) if qos else b""
        body = len(topic).to_bytes(2) + topic.encode() + identifier + payload.encode()
        packets.append(bytes([0x30 | qos << 1, len(body)]) + body)
    with socket.create_connection((LOOPBACK, port)) as broker, ThreadPoolExecutor() as sender:
        sender.submit(broker.sendall, CONNECT + b"".join(packets) + PING)
        broker.makefile("rb").read(ANSWER_SIZE * (1 + qos * len(packets)) + len(PING))


@contextmanager
def run_postgres(folder: Path) -> Iterator[str]:
    """Gives its URI. It has the default settings, and so syncs each commit."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    as_owner: tuple[str, ...] = ()
    if os.geteuid() == 0:
        shutil.chown(folder, "postgres")
        as_owner = ("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
    data, port = folder / "data", find_free_port()
    execute(*as_owner, programs / "initdb", "--no-locale", "-E", "UTF8", "-U", "postgres", data)
    flags = ("-D", str(data), "-h", LOOPBACK, "-p", str(port), "-k", "")
    command = (*as_owner, str(programs / "postgres"), *flags)
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            next(line for line in server.stderr if "ready to accept" in line)
            yield f"postgresql://postgres@{LOOPBACK}:{port}/postgres"
        finally:
            server.send_signal(signal.SIGQUIT)
