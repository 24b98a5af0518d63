"""A benchmark's SQL texts, and the record of one execution."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template

from harness.process import BenchError

BENCHMARKS = Path(__file__).resolve().parent.parent
THREADS = 2


@dataclass(frozen=True)
class Workload:
    """A folder of SQL texts, and the input files that they name."""

    folder: Path
    inputs: Mapping[str, Path]


@dataclass(frozen=True)
class Run:
    """One execution of one workload; `output` is a glob over its headerless CSV files."""

    wall: float
    cpu: float
    peak_rss: int
    output: Path | None = None
    startup: float | None = None


def render(template: Path, values: Mapping[str, object]) -> str:
    """Fill the ${name} placeholders of an SQL file."""
    try:
        return Template(template.read_text()).substitute(values)
    except KeyError as error:
        raise BenchError(f"{template}: unknown placeholder {error}") from error
