"""Writes the GTFS feed of a made-up town."""

import csv
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from simulator.geometry import Line, Place

CENTRE = Place(52.5, 13.4)
Curve = Callable[[float], tuple[float, float]]  # From 0 to 1, to metres east and north.

HEADERS = {
    "routes": ["route_id", "route_type"],
    "stops": ["stop_id", "stop_lat", "stop_lon"],
    "trips": ["trip_id", "route_id", "service_id", "shape_id"],
    "shapes": ["shape_id", "shape_pt_sequence", "shape_pt_lat", "shape_pt_lon"],
    "stop_times": ["trip_id", "stop_sequence", "stop_id", "arrival_time", "departure_time"],
    "frequencies": ["trip_id", "start_time", "end_time", "headway_secs"],
}


class Service(NamedTuple):
    route_type: int
    metres_between_stops: int
    metres_per_second: int
    headway_seconds: int


RAIL = Service(2, 1300, 16, 600)
METRO = Service(1, 850, 12, 420)
TRAM = Service(0, 550, 7, 480)
BUS = Service(3, 450, 6, 540)


def ring(radius: float, phase: float) -> Curve:
    def curve(share: float) -> tuple[float, float]:
        angle = math.tau * share
        reach = radius * (1 + 0.07 * math.sin(3 * angle + phase) + 0.04 * math.sin(5 * angle))
        return 1.3 * reach * math.cos(angle), reach * math.sin(angle)

    return curve


def crossing(degrees: float, aside: float, length: float, phase: float) -> Curve:
    """A winding line that passes `aside` metres from the centre."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    def curve(share: float) -> tuple[float, float]:
        along = (share - 0.5) * length
        across = aside + 220 * math.sin(7 * share + phase) + 60 * math.sin(19 * share)
        return 1.3 * (along * cos - across * sin), along * sin + across * cos

    return curve


def lay_out_routes() -> Iterator[tuple[str, Service, Curve]]:
    chance = random.Random(7)
    yield "Ring", RAIL, ring(2500, 0)
    yield "T1", TRAM, ring(1100, 2)
    for number, degrees in enumerate((12, 70, 135), start=1):
        yield f"M{number}", METRO, crossing(degrees, 0, 7400, chance.uniform(0, 6))
    for number, (degrees, aside) in enumerate(((40, 700), (165, -1300)), start=2):
        yield f"T{number}", TRAM, crossing(degrees, aside, 6400, chance.uniform(0, 6))
    for number in range(7):
        curve = crossing(51 * number + 20, chance.uniform(1500, 2900), 5000, chance.uniform(0, 6))
        yield str(100 + 10 * number), BUS, curve


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def describe_route(name: str, service: Service, curve: Curve) -> Iterator[tuple[str, list[object]]]:
    """Rows, each with its table."""
    line = Line([CENTRE.moved(*curve(step / 120)) for step in range(121)])
    gaps = round(line.distances[-1] / service.metres_between_stops)
    spacing = line.distances[-1] / gaps
    yield "routes", [name, service.route_type]
    for stop in range(gaps + 1):
        yield "stops", [f"{name}/{stop}", *line.place_at(stop * spacing)]
    for trip, direction in ((f"{name} out", 1), (f"{name} back", -1)):
        yield "trips", [trip, name, "daily", trip]
        yield "frequencies", [trip, "0:00:00", "24:00:00", service.headway_seconds]
        for order, point in enumerate(line.points[::direction]):
            yield "shapes", [trip, order, *point]
        for order, stop in enumerate(range(gaps + 1)[::direction]):
            arrival = order * (spacing / service.metres_per_second + 20)
            yield "stop_times", [trip, order, f"{name}/{stop}", clock(arrival), clock(arrival + 20)]


def write_town(folder: Path) -> Path:
    folder.mkdir()
    rows = [row for route in lay_out_routes() for row in describe_route(*route)]
    for table, header in HEADERS.items():
        with (folder / f"{table}.txt").open("w", newline="") as file:
            csv.writer(file).writerows([header, *(row for name, row in rows if name == table)])
    return folder
