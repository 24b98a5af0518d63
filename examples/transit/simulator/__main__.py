"""Starts a cluster and a simulated city, and serves their live map until Ctrl-C."""

import argparse
import datetime
import json
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from simulator.city import describe_city, list_stops, report_passengers, report_vehicles, share_out
from simulator.cluster import Daemon, run_cluster
from simulator.errors import DemoError
from simulator.feed import Feed, parse_time
from simulator.passengers import GeneratedPassengers, Passengers, SumoPassengers
from simulator.stations import Station, build_stations
from simulator.timetable import Timetable, read_timetable
from simulator.town import write_town


def time_of_day(text: str) -> int:
    seconds = parse_time(text)
    if seconds is None:
        raise argparse.ArgumentTypeError("write it as 08:30")
    return seconds


def date(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def speed(text: str) -> float:
    if not 0 <= float(text) <= 600:
        raise argparse.ArgumentTypeError("must be from 0 to 600")
    return float(text)


def count(text: str) -> int:
    if not 0 <= int(text) <= 50_000:
        raise argparse.ArgumentTypeError("must be from 0 to 50000")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "examples/transit/run", description=__doc__, allow_abbrev=False
    )
    parser.add_argument(
        "feed",
        nargs="?",
        type=Path,
        help="GTFS, as a zip file or a folder; by default a made-up town",
    )
    parser.add_argument(
        "--date", type=date, metavar="YYYY-MM-DD", help="by default the feed's busiest day"
    )
    parser.add_argument(
        "--time",
        type=time_of_day,
        default="8:00",
        metavar="HH:MM",
        help="when it begins (%(default)s)",
    )
    parser.add_argument("--speed", type=speed, default=5, help="times real time (%(default)s)")
    people = parser.add_mutually_exclusive_group()
    people.add_argument(
        "--passengers",
        type=count,
        default=4000,
        metavar="COUNT",
        help="about how many to make up (%(default)s)",
    )
    people.add_argument(
        "--sumo", type=Path, metavar="FILE", help="take them from SUMO's --fcd-output"
    )
    parser.add_argument("--http", default="8080", metavar="PORT", help="of the map (%(default)s)")
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[3] / "build",
        metavar="DIR",
        help="a finished build; by default it installs and builds what it needs",
    )
    return parser.parse_args()


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def simulate(
    arguments: argparse.Namespace,
    timetable: Timetable,
    passengers: Passengers,
    stations: Sequence[Station],
    daemons: Sequence[Daemon],
) -> None:
    """Reports bear the real time, taken from a clock that is never set back."""
    began = time.monotonic()
    epoch = int(time.time())
    tick = 0
    while True:
        tick = max(tick + 1, int(time.monotonic() - began))
        seconds = tick * arguments.speed
        streams = {
            "vehicles": share_out(report_vehicles(timetable, arguments.time + seconds), stations),
            "passengers": share_out(report_passengers(passengers, seconds), stations),
        }
        time.sleep(max(began + tick - time.monotonic(), 0))
        for stream, shares in streams.items():
            for station, reports in shares.items():
                station.radios[stream].send_second(reports, epoch + tick)
        for daemon in daemons:
            daemon.check()
        # Making the next reports at once would compete with the workers for the processor.
        time.sleep(max(began + tick + 0.3 - time.monotonic(), 0))


def run(arguments: argparse.Namespace, folder: Path) -> None:
    timetable = read_timetable(Feed(arguments.feed or write_town(folder / "town")), arguments.date)
    stops = list_stops(timetable)
    under_way = len(list(timetable.under_way(arguments.time)))
    tell(f"{timetable.day} has {len(timetable.trips)} trips between {len(stops)} stops.")
    tell(f"Under way at first: {under_way}." if under_way else "None is under way. Try --time.")
    if timetable.left_out:
        tell(
            f"warning: Left out {timetable.left_out} that lack a known route, known stops or times."
        )
    passengers: Passengers
    if arguments.sumo:
        passengers = SumoPassengers(arguments.sumo, stops[len(stops) // 2])
    else:
        passengers = GeneratedPassengers(stops, arguments.passengers)

    stations = build_stations(stops)
    name = f"{arguments.feed.name}, {timetable.day}" if arguments.feed else "A made-up town"
    pages = shutil.copytree(arguments.build / "pages" / "transit", folder / "pages")
    (pages / "city.json").write_text(json.dumps(describe_city(name, timetable, stations)))
    with run_cluster(arguments.build / "bin", folder, arguments.http, stations) as (url, daemons):
        tell(f"The map is at {url}pages/")
        simulate(arguments, timetable, passengers, stations, daemons)


def main() -> None:
    arguments = parse_arguments()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as folder:
            run(arguments, Path(folder))
    except KeyboardInterrupt:
        pass
    except (DemoError, OSError) as failure:
        sys.exit(f"error: {failure}")


if __name__ == "__main__":
    main()
