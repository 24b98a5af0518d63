"""Readings that are sent on a schedule, whether or not the engine keeps up, and what comes back."""

import gc
import os
import random
import select
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.process import BenchError

COLUMNS = "ts INT64 NOT NULL, lat FLOAT64 NOT NULL, lon FLOAT64 NOT NULL, level INT32 NOT NULL"
ALARM_LEVEL = 100
WINDOW_MILLISECONDS = 100
VARIANTS = 97  # Of a millisecond's rows.


@dataclass(frozen=True)
class Phase:
    milliseconds: int
    rate: float  # Rows a second.
    kept: float = 1  # By the sender.


@dataclass
class Offer:
    """Each millisecond has its number as the time of its rows, and one alarm among them."""

    chunks: list[bytes] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # These two include what the sender drops.
    levels: list[int] = field(default_factory=list)

    def add(self, phase: Phase, chance: random.Random) -> None:
        variants = [make_rows(phase, chance) for _ in range(VARIANTS)]
        for _ in range(phase.milliseconds):
            text, levels = chance.choice(variants)
            self.rows.append(len(levels))
            self.levels.append(sum(levels))
            self.chunks.append(text.replace(b"@", b"%d" % len(self.chunks)))


def make_rows(phase: Phase, chance: random.Random) -> tuple[bytes, list[int]]:
    """Most levels are low, as most readings are unremarkable."""
    count = max(round(phase.rate / 1000) - 1, 0)
    levels = [int(ALARM_LEVEL * chance.random() ** 3) for _ in range(count)] + [ALARM_LEVEL]
    lines = (
        b"@,%.4f,%.4f,%d\n" % (52 + chance.random(), 13 + chance.random(), level)
        for level in levels
        if chance.random() < phase.kept
    )
    return b"".join(lines), levels


def play(
    chunks: Sequence[bytes], link: socket.socket, results: int, last: bytes, patience: float
) -> list[tuple[float, bytes]]:
    """Return each line of results with its second, up to the one that begins with `last`."""
    link.setblocking(False)
    lines: list[tuple[float, bytes]] = []
    unsent, unfinished, queued = bytearray(), b"", 0
    gc.disable()
    start = time.perf_counter()
    while (now := time.perf_counter() - start) < patience:
        due = min(int(now * 1000) + 1, len(chunks))
        unsent += b"".join(chunks[queued:due])
        queued = due
        wait = 0.1 if due == len(chunks) else due / 1000 - now
        readable, writable, _ = select.select([results], [link] if unsent else [], [], wait)
        if writable:
            del unsent[: link.send(unsent)]
            if not unsent and due == len(chunks):
                link.shutdown(socket.SHUT_WR)
        if readable:
            if not (received := os.read(results, 1 << 16)):
                raise BenchError("the worker has exited")
            *whole, unfinished = (unfinished + received).split(b"\n")
            lines += [(time.perf_counter() - start, line) for line in whole]
            if any(line.startswith(last) for line in whole):
                gc.enable()
                return lines
    raise BenchError("the last window has not come")
