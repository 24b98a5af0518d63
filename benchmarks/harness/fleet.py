"""Daemons on loopback that can be killed, and come back with the same ports and folders."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.cluster import LOOPBACK, Daemon, find_free_port
from harness.link import Link
from harness.process import BenchError, execute
from harness.workload import THREADS

COORDINATOR = "coordinator"
LONGEST_WAIT = 600  # Seconds.


class Fleet:
    def __init__(self, nebuli: Path, folder: Path, is_durable: bool) -> None:
        self.folder = folder
        self.daemons: dict[str, Daemon] = {}
        self.links: dict[str, Link] = {}  # By the worker that they lead to.
        self._nebuli = nebuli
        self._is_durable = is_durable
        self._address = f"{LOOPBACK}:{find_free_port()}"
        self._commands: dict[str, list[str | Path]] = {}
        self._add(COORDINATOR, "nes-coordinator", "--listen", self._address)

    def add_worker(self, name: str, *flags: str, has_link: bool = False) -> None:
        """With `has_link`, the others reach it over one that can be cut."""
        port = find_free_port()
        flags += ("--name", name, "--coordinator", self._address, "--threads", str(THREADS))
        if has_link:
            self.links[name] = Link(port)
            flags += ("--advertise", f"{LOOPBACK}:{self.links[name].port}")
        self._add(name, "nes-worker", "--listen", f"{LOOPBACK}:{port}", *flags)

    def start(self, name: str) -> None:
        with (self.folder / f"{name}.log").open("ab") as log:
            self.daemons[name] = Daemon(
                subprocess.Popen(
                    self._commands[name], cwd=self.folder, stdout=subprocess.PIPE, stderr=log
                )
            )

    def kill(self, name: str) -> None:
        with self.daemons.pop(name).process as process:
            process.kill()

    def check_daemons(self) -> None:
        for name, daemon in self.daemons.items():
            if daemon.process.poll() is not None:
                log = (self.folder / f"{name}.log").read_text()[-2000:]
                raise BenchError(f"{name} has exited with {daemon.process.returncode}\n{log}")

    def ask(self, *arguments: str) -> str:
        return execute(self._nebuli, "-s", self._address, *arguments).stdout

    def status(self, query: str) -> dict[str, Any]:
        status: dict[str, Any] = json.loads(self.ask("status", query, "--json"))["queries"][0]
        if status["error"] is not None:
            raise BenchError(f"{query}: {status['error']}")
        return status

    def wait_until(self, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + LONGEST_WAIT
        while not condition():
            self.check_daemons()
            if time.monotonic() > deadline:
                raise BenchError(f"waited in vain for {what}\n{self.ask('status')}")
            time.sleep(0.01)

    def await_status(self, query: str, member: str, value: object) -> None:
        self.wait_until(f"{member} of {query}", lambda: bool(self.status(query)[member] == value))

    def await_workers(self) -> None:
        def are_connected() -> bool:
            workers = json.loads(self.ask("topology", "--json"))["workers"]
            return sum(bool(one["connected"]) for one in workers) == len(self._commands) - 1

        self.wait_until("the workers", are_connected)

    def _add(self, name: str, program: str, *flags: str) -> None:
        storage = ("--data-dir", f"{name}.data") if self._is_durable else ()
        self._commands[name] = [self._nebuli.with_name(program), *flags, *storage]
        self.start(name)


@contextmanager
def run_fleet(nebuli: Path, folder: Path, is_durable: bool = True) -> Iterator[Fleet]:
    """The daemons are taken from beside `nebuli`. At first there is only the coordinator."""
    fleet = Fleet(nebuli, folder, is_durable)
    try:
        yield fleet
    finally:
        for name in list(fleet.daemons):
            fleet.kill(name)
