"""Distances within a city, where the earth is flat enough."""

import bisect
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

METRES_PER_DEGREE = 111_195


class Place(NamedTuple):
    lat: float
    lon: float

    def offset_to(self, other: "Place") -> tuple[float, float]:
        """Metres east and north."""
        east = (other.lon - self.lon) * math.cos(math.radians(self.lat))
        return east * METRES_PER_DEGREE, (other.lat - self.lat) * METRES_PER_DEGREE

    def distance_to(self, other: "Place") -> float:
        return math.hypot(*self.offset_to(other))

    def moved(self, east: float, north: float) -> "Place":
        lon = self.lon + east / METRES_PER_DEGREE / math.cos(math.radians(self.lat))
        return Place(self.lat + north / METRES_PER_DEGREE, lon)

    def towards(self, other: "Place", share: float) -> "Place":
        return Place(
            self.lat + share * (other.lat - self.lat), self.lon + share * (other.lon - self.lon)
        )


def bounds_of(places: Iterable[Place]) -> tuple[Place, Place]:
    lats, lons = zip(*places, strict=True)
    return Place(min(lats), min(lons)), Place(max(lats), max(lons))


def locate(marks: Sequence[float], value: float) -> tuple[int, float]:
    """Between which two of the ascending marks the value is, and how far from the first."""
    index = min(max(bisect.bisect_right(marks, value) - 1, 0), len(marks) - 2)
    span = marks[index + 1] - marks[index]
    return index, min(max((value - marks[index]) / span, 0), 1) if span > 0 else 0


class Line:
    """Through two points or more."""

    # A place this near belongs to the first pass of the line, even if a later one is nearer.
    NEAR_METRES = 60

    def __init__(self, points: Sequence[Place]) -> None:
        self.points = points
        lengths = (start.distance_to(end) for start, end in itertools.pairwise(points))
        self.distances = list(itertools.accumulate(lengths, initial=0.0))

    def place_at(self, distance: float) -> Place:
        index, share = locate(self.distances, distance)
        return self.points[index].towards(self.points[index + 1], share)

    def find(self, place: Place, after: float) -> float:
        """How far along the line it passes the place."""
        gap, found = math.inf, after
        for index in range(locate(self.distances, after)[0], len(self.points) - 1):
            along = max(self._project(place, index), after)
            here = self.place_at(along).distance_to(place)
            if here < gap:
                gap, found = here, along
            elif gap < self.NEAR_METRES < here - gap:
                break
        return found

    def _project(self, place: Place, index: int) -> float:
        start = self.points[index]
        east, north = start.offset_to(self.points[index + 1])
        length = self.distances[index + 1] - self.distances[index]
        to_east, to_north = start.offset_to(place)
        along = (east * to_east + north * to_north) / length if length > 0 else 0
        return self.distances[index] + min(max(along, 0), length)
