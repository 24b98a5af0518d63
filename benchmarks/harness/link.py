"""A forwarded port whose connections can be cut."""

import socket
import threading
from contextlib import suppress
from functools import partial

from harness.cluster import LOOPBACK
from harness.delay import spawn


def hang_up(end: socket.socket) -> None:
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


class Link:
    """It leads from `port` to `target`, for as long as this program runs."""

    def __init__(self, target: int) -> None:
        self._target = target
        self._server = socket.create_server((LOOPBACK, 0))
        self._lock = threading.Lock()
        self._ends: set[socket.socket] = set()
        self._is_cut = False
        self.port = int(self._server.getsockname()[1])
        spawn(self._serve)

    def cut(self) -> None:
        with self._lock:
            self._is_cut = True
            for end in self._ends:
                hang_up(end)

    def mend(self) -> None:
        self._is_cut = False

    def _serve(self) -> None:
        while True:
            near, far = self._server.accept()[0], socket.socket()
            with self._lock:
                if self._is_cut or far.connect_ex((LOOPBACK, self._target)) != 0:
                    near.close()
                    far.close()
                    continue
                self._ends |= {near, far}
            spawn(partial(self._carry, near, far))
            spawn(partial(self._carry, far, near))

    def _carry(self, source: socket.socket, target: socket.socket) -> None:
        try:
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while piece := source.recv(1 << 18):
                target.sendall(piece)
        finally:
            hang_up(target)
            with self._lock:
                self._ends.discard(source)
