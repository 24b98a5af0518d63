"""A coordinator and one worker on loopback, and what they use of the machine."""

import json
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.process import BenchError, Process, execute
from harness.workload import THREADS

LOOPBACK = "127.0.0.1"
PATIENCE = 30  # Seconds.


@dataclass(frozen=True)
class Daemon:
    process: "subprocess.Popen[bytes]"

    def results(self) -> int:
        """The descriptor on which it prints."""
        assert self.process.stdout is not None
        return self.process.stdout.fileno()

    def private_memory(self) -> int:
        """Resident bytes, apart from those of programs and libraries."""
        return self._status("RssAnon") * 1024

    def threads(self) -> int:
        return self._status("Threads")

    def descriptors(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))

    def compiled_code(self) -> int:
        """The bytes that are executable and come from no file."""
        maps = Path(f"/proc/{self.process.pid}/maps").read_text()
        spans = re.findall(r"^(\w+)-(\w+) ..x. \w+ \S+ 0 *$", maps, re.MULTILINE)
        return sum(int(end, 16) - int(start, 16) for start, end in spans)

    def cpu_seconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def share_of_a_core(self, seconds: float) -> float:
        before = self.cpu_seconds()
        time.sleep(seconds)
        return (self.cpu_seconds() - before) / seconds

    def _status(self, field: str) -> int:
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


@dataclass(frozen=True)
class Cluster:
    nebuli: Path
    address: str
    folder: Path  # The worker's files.
    coordinator: Daemon
    worker: Daemon

    def submit(self, sql: str, *flags: str) -> Process:
        script = self.folder / "script.sql"
        script.write_text(sql)
        return execute(self.nebuli, "-s", self.address, "submit", script, *flags)

    def total(self, counter: str) -> int:
        """Over all queries."""
        status = json.loads(self.ask("status", "--json"))
        return sum(int(query[counter]) for query in status["queries"])

    def ask(self, *arguments: str) -> str:
        return execute(self.nebuli, "-s", self.address, *arguments).stdout


@contextmanager
def run_daemon(*command: str | Path) -> Iterator[Daemon]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield Daemon(process)
        finally:
            process.kill()


def await_listener(port: int) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                return
        time.sleep(0.01)
    raise BenchError(f"nothing listens on port {port}")


def find_free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as free:
        return int(free.getsockname()[1])


@contextmanager
def run_cluster(nebuli: Path, folder: Path, threads: int = THREADS) -> Iterator[Cluster]:
    """The daemons are taken from beside `nebuli`. The worker is called edge."""
    port = find_free_port()
    address = f"{LOOPBACK}:{port}"
    flags = ("--name", "edge", "--coordinator", address, "--threads", str(threads))
    with run_daemon(nebuli.with_name("nes-coordinator"), "--listen", address) as coordinator:
        await_listener(port)
        with run_daemon(nebuli.with_name("nes-worker"), *flags, "--files", folder) as worker:
            yield Cluster(nebuli, address, folder, coordinator, worker)
