"""One service day of a GTFS feed: where each vehicle is at any time."""

import datetime
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from simulator.errors import DemoError
from simulator.feed import Feed, Record
from simulator.geometry import Line, Place, locate
from simulator.service_days import ServiceDays

DAY = 86400

BASIC_KINDS = {
    0: "tram",
    1: "metro",
    2: "rail",
    3: "bus",
    4: "ferry",
    5: "tram",
    11: "bus",
    12: "metro",
}
# The extended route types, by their hundreds.
EXTENDED_KINDS = {
    1: "rail",
    2: "bus",
    3: "rail",
    4: "metro",
    5: "metro",
    6: "metro",
    7: "bus",
    8: "bus",
    9: "tram",
    10: "ferry",
    12: "ferry",
}


class Route(NamedTuple):
    name: str
    kind: str


class Call(NamedTuple):
    sequence: float
    stop: Place
    times: tuple[int, int] | None  # Of arrival and departure.


class Course:
    """The way of all trips with the same stops and shape."""

    def __init__(self, stops: Sequence[Place], shape: Sequence[Place]) -> None:
        self.stops = stops
        self.line = Line(shape if len(shape) > 1 else stops)

    @cached_property
    def stop_distances(self) -> list[float]:
        distances = [0.0]
        for stop in self.stops:
            distances.append(self.line.find(stop, after=distances[-1]))
        return distances[1:]


@dataclass(frozen=True)
class Trip:
    route: Route
    course: Course
    start: int
    # Pairs of arrival and departure, since the start, and the stops that they are for. It passes
    # the other stops at a steady speed.
    times: Sequence[int]
    timed_stops: Sequence[int]

    def place_after(self, seconds: float) -> Place:
        index, share = locate(self.times, seconds)
        near, far = (
            self.course.stop_distances[self.timed_stops[at // 2]] for at in (index, index + 1)
        )
        return self.course.line.place_at(near + share * (far - near))


@dataclass(frozen=True)
class Timetable:
    day: datetime.date
    trips: Sequence[Trip]
    left_out: int  # Trips without two stops that have times, or whose route or stop is unknown.

    def under_way(self, time: float) -> Iterator[tuple[int, Trip, float]]:
        """Each trip's number, and its seconds so far. The day repeats, so 25:00 is also 1:00."""
        for number, trip in enumerate(self.trips):
            seconds = (time - trip.start) % DAY
            if seconds <= trip.times[-1]:
                yield number, trip, seconds


def read_routes(feed: Feed) -> dict[str, Route]:
    routes = {}
    for record in feed.read("routes.txt", "route_id", "route_type"):
        number = int(record.number("route_type"))
        kind = BASIC_KINDS.get(number, EXTENDED_KINDS.get(number // 100, "other"))
        name = record["route_short_name"] or record["route_long_name"] or record["route_id"]
        routes[record["route_id"]] = Route(name, kind)
    return routes


def read_calls(feed: Feed, trips: dict[str, Record]) -> dict[str, list[Call]]:
    """A trip with an unknown stop has none."""
    records = feed.read("stops.txt", "stop_id", "stop_lat", "stop_lon")
    stops = {stop["stop_id"]: stop.place("stop") for stop in records if stop["stop_lat"]}
    calls = defaultdict(list)
    broken = set()
    for record in feed.read("stop_times.txt", "trip_id", "stop_id", "stop_sequence"):
        trip = record["trip_id"]
        if trip not in trips:
            continue
        if record["stop_id"] not in stops:
            broken.add(trip)
            continue
        given = [record.time(name) for name in ("arrival_time", "departure_time") if record[name]]
        times = (given[0], given[-1]) if given else None
        calls[trip].append(Call(record.number("stop_sequence"), stops[record["stop_id"]], times))
    return {
        trip: sorted(own, key=lambda call: call.sequence)
        for trip, own in calls.items()
        if trip not in broken
    }


def read_shapes(feed: Feed, wanted: set[str]) -> dict[str, list[Place]]:
    points = defaultdict(list)
    for record in feed.read_if_present("shapes.txt", "shape_id"):
        if record["shape_id"] in wanted:
            points[record["shape_id"]].append(
                (record.number("shape_pt_sequence"), record.place("shape_pt"))
            )
    return {shape: [place for _, place in sorted(own)] for shape, own in points.items()}


def read_departures(feed: Feed) -> dict[str, list[int]]:
    """Of the trips that stand for many."""
    departures: defaultdict[str, list[int]] = defaultdict(list)
    for record in feed.read_if_present("frequencies.txt", "trip_id"):
        headway = int(record.number("headway_secs"))
        if headway < 1:
            raise record.refuse("headway_secs", "at least 1")
        departures[record["trip_id"]] += range(
            record.time("start_time"), record.time("end_time"), headway
        )
    return departures


def make_trip(route: Route, course: Course, calls: Sequence[Call]) -> Trip | None:
    timed = {index: call.times for index, call in enumerate(calls) if call.times is not None}
    if len(timed) < 2:
        return None
    times: list[int] = []
    for time in itertools.chain.from_iterable(timed.values()):
        last = times[-1] if times else time
        # Against the rules, some feeds go from 23:59 to 00:01.
        times.append(time + DAY if time < last - DAY // 2 else max(time, last))
    return Trip(route, course, times[0], [time - times[0] for time in times], list(timed))


def read_timetable(feed: Feed, day: datetime.date | None) -> Timetable:
    """Without a day, of the busiest."""
    records = list(feed.read("trips.txt", "trip_id", "route_id", "service_id"))
    days = ServiceDays(feed, Counter(record["service_id"] for record in records))
    day = day or days.busiest()
    services = days.services_on(day)
    running = {record["trip_id"]: record for record in records if record["service_id"] in services}

    routes, calls, departures = read_routes(feed), read_calls(feed, running), read_departures(feed)
    shapes = read_shapes(feed, {record["shape_id"] for record in running.values()})
    courses: dict[tuple[str, tuple[Place, ...]], Course] = {}
    trips: list[Trip] = []
    left_out = 0
    for name, record in running.items():
        key = (record["shape_id"], tuple(call.stop for call in calls.get(name, [])))
        if key not in courses:
            courses[key] = Course(key[1], shapes.get(record["shape_id"], []))
        route = routes.get(record["route_id"])
        trip = make_trip(route, courses[key], calls.get(name, [])) if route else None
        if trip is None:
            left_out += 1
        else:
            trips += (replace(trip, start=start) for start in departures.get(name, [trip.start]))
    if not trips:
        remedy = "Leave out --date" if day != days.busiest() else "Name another feed"
        raise DemoError(f"The feed has no trip with stops and times on {day}. {remedy}.")
    return Timetable(day, trips, left_out)
