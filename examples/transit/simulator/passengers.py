"""People who would like a ride. Each source gives their ids and places at any time."""

import gzip
import itertools
import math
import random
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol
from xml.etree import ElementTree

from simulator.errors import DemoError
from simulator.geometry import Place

People = list[tuple[str, Place]]


class Passengers(Protocol):
    def at(self, seconds: float) -> People:
        """`seconds` counts from the start of the demo, and never goes back."""


class GeneratedPassengers:
    """Crowds swell at a stop, thin out and form elsewhere. The others stroll."""

    USUAL_CROWD = 110
    LIFE_SECONDS = 900

    def __init__(self, stops: Sequence[Place], count: int) -> None:
        self.stops = stops
        chance = random.Random(1)
        self.strollers = [
            (
                chance.choice(stops).moved(chance.gauss(0, 400), chance.gauss(0, 400)),
                chance.uniform(0, math.tau),
            )
            for _ in range(count // 2)
        ]
        self.crowd_count = math.ceil(count / self.USUAL_CROWD)

    def at(self, seconds: float) -> People:
        people = [
            (
                f"s{number}",
                home.moved(
                    150 * math.cos(angle + seconds / 120), 150 * math.sin(2 * angle + seconds / 170)
                ),
            )
            for number, (home, angle) in enumerate(self.strollers)
        ]
        for crowd in range(self.crowd_count):
            people += self._gather(crowd, seconds)
        return people

    def _gather(self, crowd: int, seconds: float) -> Iterator[tuple[str, Place]]:
        life, age = divmod(seconds / self.LIFE_SECONDS + crowd / self.crowd_count, 1)
        chance = random.Random(f"{crowd} {life}")
        stop = chance.choice(self.stops)
        peak = self.USUAL_CROWD * chance.uniform(0.3, 1.3)
        spread = 7 * math.sqrt(peak)
        for number in range(round(peak * math.sin(math.pi * age))):
            sway = 8 * math.sin(seconds / 20 + number)
            yield (
                f"c{crowd}.{number}",
                stop.moved(chance.gauss(sway, spread), chance.gauss(0, spread)),
            )


class SumoPassengers:
    """Plays SUMO's floating-car output in a loop: its persons or, if it has none, its vehicles."""

    FARTHEST_METRES = 200_000

    def __init__(self, path: Path, city: Place) -> None:
        self.path = path
        self.city = city
        # All of it is read once now, so that a fault does not show in the middle of the demo.
        times = []
        tags: set[str] = set()
        for time, step in self._read():
            times.append(time)
            tags.update(tag for tag, people in step.items() if people)
        if not tags:
            raise DemoError(
                f"'{path}' has no person or vehicle. Name what sumo --fcd-output writes."
            )
        self.tag = "person" if "person" in tags else "vehicle"
        self.steps = self._play(first=times[0], length=max(times) - times[0] + 1)
        self.present: People = []
        self.next = next(self.steps)

    def at(self, seconds: float) -> People:
        while self.next[0] <= seconds:
            self.present, self.next = self.next[1], next(self.steps)
        return self.present

    def _play(self, first: float, length: float) -> Iterator[tuple[float, People]]:
        for lap in itertools.count():
            for time, step in self._read():
                yield lap * length + time - first, step[self.tag]

    def _read(self) -> Iterator[tuple[float, dict[str, People]]]:
        try:
            with (
                gzip.open(self.path) if self.path.suffix == ".gz" else self.path.open("rb") as file
            ):
                for _, step in ElementTree.iterparse(file):
                    if step.tag == "timestep":
                        yield (
                            self._number(step, "time"),
                            {
                                tag: [self._person(one) for one in step.findall(tag)]
                                for tag in ("person", "vehicle")
                            },
                        )
                        step.clear()
        except (
            ElementTree.ParseError,
            EOFError,
            LookupError,
            ValueError,
            gzip.BadGzipFile,
            zlib.error,
        ) as damage:
            raise DemoError(
                f"'{self.path}' is no whole XML file: {damage}. Name what sumo --fcd-output writes."
            ) from None

    def _number(self, element: ElementTree.Element, name: str) -> float:
        text = element.get(name, "")
        try:
            if math.isfinite(number := float(text)):
                return number
        except ValueError:
            pass
        raise DemoError(
            f"'{self.path}': {name} of a {element.tag} is {text[:40]!r}, and must be a number."
        )

    def _person(self, element: ElementTree.Element) -> tuple[str, Place]:
        place = Place(self._number(element, "y"), self._number(element, "x"))
        if self.city.distance_to(place) > self.FARTHEST_METRES:
            raise DemoError(
                f"'{self.path}': x={place.lon:g} y={place.lat:g} is far from the feed's stops. "
                "Run SUMO with --fcd-output.geo, on a network of the same city."
            )
        return element.get("id", ""), place
