"""A simulated bed: what its devices would record. All of it is made up."""

import base64
import json
import math
import random
import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

SHOCK = frozenset({"low-pressure", "weak-pulse", "cold-hands"})
ARDS = frozenset({"white-lungs", "uneven-pulse", "crackles"})
EPISODE_SECONDS = 20
BED = 1
AUDIO_RATE = 2000
BEAT_MILLISECONDS = 800


def png(
    width: int, height: int, pixel: Callable[[float, float], Sequence[float]], bits: int = 8
) -> str:
    """In base64. `pixel` gets x and y from 0 to 1, and gives one value or three."""

    def chunk(kind: bytes, content: bytes) -> bytes:
        checksum = zlib.crc32(kind + content)
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", checksum)

    def line(y: int) -> bytes:
        values = (value for x in range(width) for value in pixel(x / width, y / height))
        return b"\0" + b"".join(round(value).to_bytes(bits // 8, "big") for value in values)

    colour_type = 0 if len(pixel(0, 0)) == 1 else 2
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(line(y) for y in range(height))))
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")).decode()


def bump(time: float, centre: float, width: float) -> float:
    return math.exp(-(((time - centre) / width) ** 2))


@cache
def is_hand(x: float, y: float) -> bool:
    """It rests on the chest, and reaches into the frame from the right."""
    in_palm = ((x - 0.9) / 0.28) ** 2 + ((y - 0.52) / 0.42) ** 2 < 1
    fingers = ((0.22, 0.42), (0.41, 0.31), (0.59, 0.34), (0.78, 0.46))
    return in_palm or any(
        math.hypot(1.5 * max(tip - x, 0), y - row) < 0.07 and x < 0.9 for row, tip in fingers
    )


class Bed:
    """Times are milliseconds since the recording began."""

    def __init__(self, episodes: Sequence[frozenset[str]]) -> None:
        self.episodes = episodes
        self.noise = random.Random(1).uniform

    def has(self, condition: str, time: int) -> bool:
        return condition in self.episodes[time // 1000 // EPISODE_SECONDS]

    def every(self, milliseconds: int) -> Iterator[int]:
        return iter(range(0, len(self.episodes) * EPISODE_SECONDS * 1000, milliseconds))

    def ecg(self, time: int) -> float:
        phase = time % BEAT_MILLISECONDS
        waves = 0.15 * bump(phase, 60, 25) + 1.2 * bump(phase, 180, 12) + 0.3 * bump(phase, 420, 50)
        return round(waves + self.noise(-0.02, 0.02), 3)

    def pulse(self, time: int) -> float:
        beat, phase = divmod(time, BEAT_MILLISECONDS)
        strength = 0.35 if self.has("weak-pulse", time) else 1.0
        if self.has("uneven-pulse", time) and beat % 2 == 1:
            strength *= 0.55
        return round(strength * bump(phase, 400, 110) + self.noise(-0.005, 0.005), 3)

    def systolic(self, time: int) -> float:
        return round((78 if self.has("low-pressure", time) else 118) + self.noise(-4, 4))

    def rgb(self, time: int) -> str:
        skin = (205, 150, 125)
        hand = (232, 218, 212) if self.has("cold-hands", time) else (222, 158, 140)
        light = self.noise(-4, 4)
        return png(
            48, 32, lambda x, y: [value + light for value in (hand if is_hand(x, y) else skin)]
        )

    def thermal(self, time: int) -> str:
        """In hundredths of a degree."""
        hand = 26 if self.has("cold-hands", time) else 34.5

        def pixel(x: float, y: float) -> list[float]:
            return [100 * ((hand if is_hand(x, y) else 36.5) + self.noise(-0.3, 0.3))]

        return png(48, 32, pixel, 16)

    def xray(self, time: int) -> str:
        lung = 215 if self.has("white-lungs", time) else 50

        def pixel(x: float, y: float) -> list[float]:
            is_lung = ((abs(x - 0.5) - 0.22) / 0.19) ** 2 + ((y - 0.5) / 0.38) ** 2 < 1
            return [(lung if is_lung else 150) + self.noise(-20, 20)]

        return png(64, 64, pixel)

    def sound(self, time: int) -> list[float]:
        """One second. Breath is a low murmur, and crackles are clicks on top of it."""
        crackles = self.has("crackles", time)
        murmur, samples = 0.0, []
        for index in range(AUDIO_RATE):
            murmur = 0.95 * murmur + self.noise(-0.02, 0.02)
            click = self.noise(-0.9, 0.9) if crackles and index % 40 == 0 else 0
            samples.append(round(murmur + click, 3))
        return samples

    def record(self, folder: Path) -> None:
        # The oximeter's clock is not steady.
        uneven = (max(time + round(self.noise(-3, 3)), 0) for time in self.every(10))
        devices: list[tuple[str, str, Iterator[int], Callable[[int], object]]] = [
            ("ecg", "millivolts", self.every(4), self.ecg),
            ("pulse", "level", uneven, self.pulse),
            ("pressure", "systolic", self.every(1000), self.systolic),
            ("rgb", "frame", self.every(200), self.rgb),
            ("thermal", "frame", self.every(500), self.thermal),
            ("xray", "picture", self.every(10_000), self.xray),
            ("sound", "samples", self.every(1000), self.sound),
        ]
        for name, column, times, read in devices:
            lines = (json.dumps({"ts": time, column: read(time)}) + "\n" for time in times)
            (folder / f"{name}.jsonl").write_text("".join(lines))
        self.record_labs(folder / "labs.db")

    def record_labs(self, file: Path) -> None:
        results = [
            (
                time,
                BED,
                4.8 if self.has("low-pressure", time) else 1.1,
                55 if self.has("white-lungs", time) else 92,
            )
            for time in self.every(EPISODE_SECONDS * 1000)
        ]
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("CREATE TABLE labs(ts BIGINT, bed INT, lactate DOUBLE, oxygen INT)")
            database.executemany("INSERT INTO labs VALUES (?, ?, ?, ?)", results)
