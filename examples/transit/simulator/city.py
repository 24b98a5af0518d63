"""The simulation: each second, all that moves reports to the nearest base station."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from simulator.geometry import Place, bounds_of
from simulator.passengers import Passengers
from simulator.stations import Station
from simulator.timetable import Course, Route, Timetable

CAPACITIES = {"bus": 70, "tram": 150, "metro": 400, "rail": 600, "ferry": 200, "other": 30}
COURSES_DRAWN_PER_ROUTE = 4

Report = tuple[Place, Sequence[object]]


def rounded(place: Place) -> Place:
    """To about a metre."""
    return Place(round(place.lat, 5), round(place.lon, 5))


def one_line(text: str) -> str:
    return " ".join(text.split())[:40]


def list_stops(timetable: Timetable) -> list[Place]:
    courses = {trip.course for trip in timetable.trips}
    return sorted({stop for course in courses for stop in course.stops})


def describe_city(
    name: str, timetable: Timetable, stations: Sequence[Station]
) -> dict[str, object]:
    """What the map draws once."""
    courses: defaultdict[Route, Counter[Course]] = defaultdict(Counter)
    for trip in timetable.trips:
        courses[trip.route][trip.course] += 1
    stops = list_stops(timetable)
    return {
        "name": name,
        "bounds": bounds_of(stops),
        "stops": [rounded(stop) for stop in stops],
        "stations": [{"name": station.name, "place": station.place} for station in stations],
        "routes": [
            {"kind": route.kind, "path": [rounded(point) for point in course.line.points]}
            for route, counts in courses.items()
            for course, _ in counts.most_common(COURSES_DRAWN_PER_ROUTE)
        ],
    }


def report_vehicles(timetable: Timetable, time: float) -> Iterator[Report]:
    for number, trip, seconds in timetable.under_way(time):
        place = rounded(trip.place_after(seconds))
        capacity = CAPACITIES[trip.route.kind]
        # It fills towards the middle of its trip.
        swell = 0.5 + 0.5 * math.sin(math.pi * seconds / max(trip.times[-1], 1))
        occupancy = round(capacity * min(random.Random(number).uniform(0.3, 1.2) * swell, 1))
        yield (
            place,
            (f"v{number}", one_line(trip.route.name), trip.route.kind, *place, capacity, occupancy),
        )


def report_passengers(passengers: Passengers, seconds: float) -> Iterator[Report]:
    for name, place in passengers.at(seconds):
        yield place, (one_line(name), *rounded(place))


def share_out(
    reports: Iterator[Report], stations: Sequence[Station]
) -> dict[Station, list[Sequence[object]]]:
    shares: dict[Station, list[Sequence[object]]] = {station: [] for station in stations}
    for place, row in reports:
        distances = [station.place.distance_to(place) for station in stations]
        shares[stations[distances.index(min(distances))]].append(row)
    return shares
