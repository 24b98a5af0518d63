"""A forwarded port that delays all bytes, in both directions."""

import queue
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from harness.cluster import LOOPBACK


def spawn(work: Callable[[], None]) -> None:
    def run() -> None:
        with suppress(OSError):  # A worker has ended.
            work()

    threading.Thread(target=run, daemon=True).start()


def carry(source: socket.socket, target: socket.socket, delay: float) -> None:
    under_way: queue.Queue[tuple[float, bytes]] = queue.Queue()
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def take() -> None:
        while piece := source.recv(1 << 16):
            under_way.put((time.monotonic() + delay, piece))

    def deliver() -> None:
        while True:
            due, piece = under_way.get()
            time.sleep(max(due - time.monotonic(), 0))
            target.sendall(piece)

    spawn(take)
    spawn(deliver)


def forward_slowly(port: int, delay: float) -> int:
    """Return a port that leads to `port`, for as long as this program runs."""
    server = socket.create_server((LOOPBACK, 0))

    def serve() -> None:
        while True:
            near, far = server.accept()[0], socket.create_connection((LOOPBACK, port))
            carry(near, far, delay)
            carry(far, near, delay)

    spawn(serve)
    return int(server.getsockname()[1])
