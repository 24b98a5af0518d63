"""The daemons of the demo: base stations, a hub that they dial, and the cloud."""

import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from simulator.errors import DemoError
from simulator.stations import LOOPBACK, Station, declare_sources

STARTING_SECONDS = 30


class Daemon:
    def __init__(self, log: Path, *command: str | Path) -> None:
        self.log = log
        with log.open("wb") as output:
            # In a process group of its own, it is not hit by Ctrl-C, and so ends in turn.
            self.process = subprocess.Popen(command, stdout=output, stderr=output, process_group=0)

    def check(self) -> None:
        if self.process.poll() is not None:
            last_words = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise DemoError(f"The {self.log.stem} has ended: {last_words}")

    def await_line(self, pattern: str) -> str:
        """Gives what the pattern's group matches in the log."""
        deadline = time.monotonic() + STARTING_SECONDS
        while time.monotonic() < deadline:
            if match := re.search(pattern, self.log.read_text(errors="replace")):
                return match[1]
            self.check()
            time.sleep(0.02)
        raise DemoError(f"The cluster has not started within {STARTING_SECONDS} seconds.")

    def end(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def run_cluster(
    programs: Path, folder: Path, http: str, stations: Sequence[Station]
) -> Iterator[tuple[str, list[Daemon]]]:
    """Serves the folder's pages, and gives the dashboard's URL."""
    with ExitStack() as cleanup:
        daemons: list[Daemon] = []

        def start(title: str, program: str, *flags: str | Path) -> Daemon:
            daemons.append(Daemon(folder / f"{title}.log", programs / program, *flags))
            cleanup.callback(daemons[-1].end)
            return daemons[-1]

        coordinator = start(
            "coordinator",
            "nes-coordinator",
            "--listen",
            f"{LOOPBACK}:0",
            "--http",
            http,
            "--pages",
            folder / "pages",
        )
        address = coordinator.await_line(r"Listening on (\S+)\.\n")
        roles = {"cloud": ["--tier", "cloud"], "hub": ["--downstream", "cloud"]}
        for station in stations:
            roles[station.name] = [
                "--downstream",
                "hub",
                f"--location={station.place.lat:.5f}, {station.place.lon:.5f}",
            ]
        (folder / "files").mkdir()
        for name, flags in roles.items():
            start(
                f"worker {name}",
                "nes-worker",
                "--name",
                name,
                "--coordinator",
                address,
                "--threads",
                "1",
                "--files",
                folder / "files",
                *flags,
            )
        for name in roles:
            coordinator.await_line(f"Worker `({name})` has registered")

        command: list[str | Path] = [
            programs / "nebuli",
            "-s",
            address,
            "submit",
            "-e",
            declare_sources(stations),
        ]
        declared = subprocess.run(command, capture_output=True, text=True, check=False)
        if declared.returncode != 0:
            raise DemoError(declared.stderr.strip())
        yield coordinator.await_line(r"The dashboard is at (\S+)"), daemons
