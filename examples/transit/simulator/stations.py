"""The base stations, where reports enter the cluster."""

import csv
import io
import socket
import statistics
from collections.abc import Iterable, Sequence

from simulator.geometry import Place

LOOPBACK = "127.0.0.1"
STREAMS = {
    "vehicles": (
        "ts INT64 NOT NULL, id TEXT, route TEXT, kind TEXT, lat FLOAT64, lon FLOAT64, "
        "capacity INT32, occupancy INT32"
    ),
    "passengers": "ts INT64 NOT NULL, id TEXT, lat FLOAT64, lon FLOAT64",
}


class Radio:
    """A server that sends one stream, as CSV, to whoever has connected."""

    PATIENCE_SECONDS = 0.5

    def __init__(self, column_count: int) -> None:
        self.column_count = column_count
        self.server = socket.create_server((LOOPBACK, 0))
        self.server.setblocking(False)
        self.port: int = self.server.getsockname()[1]
        self.listeners: list[socket.socket] = []

    def send_second(self, reports: Iterable[Sequence[object]], second: int) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerows((1000 * second, *report) for report in reports)
        # A row with only a time closes the window now, rather than with the next reports.
        writer.writerow([1000 * (second + 1), *[""] * (self.column_count - 1)])
        self._accept_all()
        content = text.getvalue().encode()
        for listener in list(self.listeners):
            try:
                listener.sendall(content)
            except OSError:
                self.listeners.remove(listener)
                listener.close()

    def _accept_all(self) -> None:
        while True:
            try:
                listener, _ = self.server.accept()
            except BlockingIOError:
                return
            listener.settimeout(self.PATIENCE_SECONDS)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.listeners.append(listener)


class Station:
    def __init__(self, name: str, place: Place) -> None:
        self.name = name
        self.place = place
        self.radios = {stream: Radio(columns.count(",") + 1) for stream, columns in STREAMS.items()}


def build_stations(stops: Sequence[Place]) -> list[Station]:
    """Four, each amid a quarter of the stops."""
    stations = []
    by_lat = sorted(stops)
    for row, half in (("south", by_lat[: len(stops) // 2]), ("north", by_lat[len(stops) // 2 :])):
        by_lon = sorted(half, key=lambda stop: stop.lon)
        for column, quarter in (
            ("west", by_lon[: len(half) // 2]),
            ("east", by_lon[len(half) // 2 :]),
        ):
            centre = Place(*map(statistics.fmean, zip(*(quarter or stops), strict=True)))
            stations.append(Station(row + column, centre))
    return stations


def declare_sources(stations: Sequence[Station]) -> str:
    statements = []
    for stream, columns in STREAMS.items():
        statements.append(f"CREATE LOGICAL SOURCE {stream}({columns});")
        statements += (
            f"CREATE PHYSICAL SOURCE FOR {stream} TYPE TCP SET(host = '{station.name}', "
            f"socket_host = '{LOOPBACK}', socket_port = {station.radios[stream].port}, "
            "reconnect = TRUE, header = FALSE, max_delay = '0 MS');"
            for station in stations
        )
    return "\n".join(statements)
