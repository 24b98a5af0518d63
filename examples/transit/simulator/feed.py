"""The tables of a GTFS feed, from a zip file or a folder."""

import csv
import datetime
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from simulator.errors import DemoError
from simulator.geometry import Place

TIME = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
DAMAGE = (csv.Error, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def parse_time(text: str) -> int | None:
    """Seconds since the service day began, which may be more than a day's."""
    match = TIME.fullmatch(text)
    return None if match is None else 3600 * int(match[1]) + 60 * int(match[2]) + int(match[3] or 0)


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    values: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """Empty if the table has no such column."""
        return self.values.get(column, "")

    def refuse(self, column: str, wanted: str) -> DemoError:
        return DemoError(
            f"{self.file}:{self.line}: {column} is {self[column][:40]!r}, and must be {wanted}."
        )

    def number(self, column: str, most: float = 1e15) -> float:
        try:
            value = float(self[column])
        except ValueError:
            value = math.nan
        if abs(value) <= most:
            return value
        raise self.refuse(column, "a number" if math.isnan(value) else f"within ±{most:g}")

    def place(self, prefix: str) -> Place:
        return Place(self.number(f"{prefix}_lat", 90), self.number(f"{prefix}_lon", 180))

    def time(self, column: str) -> int:
        seconds = parse_time(self[column])
        if seconds is None:
            raise self.refuse(column, "a time such as 25:10:00")
        return seconds

    def date(self, column: str) -> datetime.date:
        try:
            return datetime.date.fromisoformat(self[column])
        except ValueError:
            raise self.refuse(column, "a date such as 20260131") from None


class Feed:
    def __init__(self, path: Path) -> None:
        self.folder: Path | zipfile.Path = path
        if not path.exists():
            raise DemoError(f"There is no '{path}'. Name a GTFS feed's zip file or folder.")
        if not path.is_dir():
            try:
                archive = zipfile.ZipFile(path)
            except (*DAMAGE, ValueError):
                raise DemoError(
                    f"'{path}' is no whole zip file. Name a GTFS feed's zip file or folder."
                ) from None
            # Some publishers zip the folder, and not its files.
            names = (name for name in archive.namelist() if name.endswith("/stop_times.txt"))
            self.folder = zipfile.Path(archive, next(names, "").removesuffix("stop_times.txt"))

    def has(self, file: str) -> bool:
        return (self.folder / file).exists()

    def read(self, file: str, *columns: str) -> Iterator[Record]:
        """The table must exist, and have these columns."""
        if not self.has(file):
            raise DemoError(f"The feed has no {file}. Name a whole GTFS feed.")
        try:
            with (self.folder / file).open("rb") as stream:
                text = io.TextIOWrapper(stream, "utf-8-sig", errors="replace", newline="")
                yield from self._read_records(file, text, columns)
        except DAMAGE as damage:
            raise DemoError(f"{file} is damaged: {damage}. Fetch the feed again.") from None

    def read_if_present(self, file: str, *columns: str) -> Iterator[Record]:
        return self.read(file, *columns) if self.has(file) else iter(())

    @staticmethod
    def _read_records(file: str, text: io.TextIOBase, columns: tuple[str, ...]) -> Iterator[Record]:
        reader = csv.reader(text, skipinitialspace=True)
        header = [name.strip().lower() for name in next(filter(None, reader), columns)]
        if missing := [column for column in columns if column not in header]:
            raise DemoError(
                f"{file} has no column {missing[0]}. "
                "It must be CSV in UTF-8, with commas and a header."
            )
        for row in reader:
            values = [value.strip() for value in row]
            if any(values):
                yield Record(file, reader.line_num, dict(zip(header, values, strict=False)))
