"""Run a program, and measure what it costs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn


class BenchError(Exception):
    """A failure that is reported without a traceback."""


@dataclass(frozen=True)
class Process:
    """What one finished child process printed and cost."""

    stdout: str
    launched_at: float
    wall: float
    cpu: float
    peak_rss: int


def execute(*command: str | Path) -> Process:
    """Run a command to its end and measure it."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        launched_at, start = time.time(), time.perf_counter()
        try:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            child.kill()
            child.wait()
            raise
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if child.returncode != 0:
            raise BenchError(f"{command[0]} exited with {child.returncode}\n{err.read()[-4000:]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Process(out.read(), launched_at, wall, cpu, usage.ru_maxrss * 1024)


def exit_with(main: Callable[[], int]) -> NoReturn:
    """End with the status that `main` returns, or with the message of its failure."""
    try:
        sys.exit(main())
    except (BenchError, OSError) as failure:
        sys.exit(f"{Path(sys.argv[0]).name}: {failure}")
