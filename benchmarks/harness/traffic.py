"""Sends rows over TCP on a schedule, and notes how long each takes to come back as a result."""

import gc
import os
import select
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from harness.cluster import LOOPBACK, PATIENCE
from harness.process import BenchError

COLUMNS = "id INT64 NOT NULL, celsius FLOAT64 NOT NULL"
FILTER = "celsius > 30"
FLOOD = b"0,21.5\n" * 100_000  # Rows that do not pass it.


def passing_row(number: int) -> bytes:
    return b"%d,36.6\n" % number


class Devices:
    """A server for TCP sources to dial."""

    def __init__(self, server: socket.socket, cleanup: ExitStack) -> None:
        self._server = server
        self._cleanup = cleanup
        self.options = f"socket_host = '{LOOPBACK}', socket_port = {server.getsockname()[1]}"

    def accept(self, count: int) -> list[socket.socket]:
        links = [self._cleanup.enter_context(self._server.accept()[0]) for _ in range(count)]
        for link in links:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return links


@contextmanager
def serve_devices() -> Iterator[Devices]:
    with socket.create_server((LOOPBACK, 0), backlog=4096) as server, ExitStack() as cleanup:
        server.settimeout(PATIENCE)
        yield Devices(server, cleanup)


@dataclass
class Flood:
    rows: int = 0


@contextmanager
def flooding(link: socket.socket) -> Iterator[Flood]:
    """Meanwhile, send as fast as the other side reads."""
    flood, is_over = Flood(), threading.Event()
    rows_at_once = FLOOD.count(b"\n")

    def send() -> None:
        with suppress(OSError):  # Its reader has gone, which the measurement reports.
            while not is_over.is_set():
                link.sendall(FLOOD)
                flood.rows += rows_at_once

    sender = threading.Thread(target=send, daemon=True)
    sender.start()
    try:
        yield flood
    finally:
        is_over.set()
        sender.join(PATIENCE)


def exchange(
    links: Sequence[socket.socket], results: int, rate: float, rows: Sequence[bytes]
) -> list[tuple[float, bytes]]:
    """Send row n at n / rate seconds, on the links in turn. Return what came back, and when."""
    arrivals = []
    sent = received = 0
    start = time.perf_counter()
    while received < len(rows):
        due = min(int((time.perf_counter() - start) * rate) + 1, len(rows))
        for first in range(sent, min(due, sent + len(links))):
            links[first % len(links)].sendall(b"".join(rows[first : due : len(links)]))
        sent = due
        wait = PATIENCE if sent == len(rows) else sent / rate - (time.perf_counter() - start)
        if select.select([results], [], [], max(wait, 1e-6))[0]:
            if not (piece := os.read(results, 1 << 16)):
                raise BenchError("the worker has ended")
            arrivals.append((time.perf_counter() - start, piece))
            received += piece.count(b"\n")
        elif sent == len(rows):
            raise BenchError(f"only {received} of {sent} rows came back")
    return arrivals


def measure_delays(
    links: Sequence[socket.socket], results: int, rate: float, seconds: float
) -> list[float]:
    """Each row's delay, ascending. It counts from when the row was due, however late it was sent.

    The results must be lines that hold a row's `id`.
    """
    rows = [passing_row(number) for number in range(int(rate * seconds))]
    gc.disable()
    try:
        arrivals = exchange(links, results, rate, rows)
    finally:
        gc.enable()
    delays, unfinished = {}, b""
    for moment, piece in arrivals:
        *lines, unfinished = (unfinished + piece).split(b"\n")
        delays.update({int(line): moment - int(line) / rate for line in lines})
    if len(delays) != len(rows):
        raise BenchError(f"{len(rows) - len(delays)} rows came back as copies of others")
    return sorted(delays.values())
