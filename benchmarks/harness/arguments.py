"""The command-line arguments that the programs have in common."""

import argparse
import os
import shutil
from pathlib import Path

from harness.workload import BENCHMARKS

WORKLOADS = BENCHMARKS / "workloads"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def absolute(text: str) -> Path:
    """A program that is not there is left for the PATH to find."""
    return Path(text).absolute() if Path(text).exists() else Path(text)


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--nebuli",
        type=absolute,
        metavar="PATH",
        default=BENCHMARKS.parent / "build" / "bin" / "nebuli",
        help="NebulaStream's command-line program (the one in build/bin)",
    )
    return parser


def parse_with_names(parser: argparse.ArgumentParser, known: list[str]) -> argparse.Namespace:
    """Parse the command line, which may end in some of the `known` names. Default: all."""
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)} (all)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"unknown name {', '.join(unknown)}; choose from {', '.join(known)}")
    arguments.names = arguments.names or known
    return arguments


def add_data_options(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    add = parser.add_argument
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nebulastream-bench"
    duckdb = shutil.which("duckdb")
    add(
        "--duckdb",
        type=Path,
        metavar="PATH",
        default=duckdb,
        required=duckdb is None,
        help="DuckDB's CLI, which makes the inputs",
    )
    add("--rows", type=positive, metavar="N", default=20_000_000, help="input rows (%(default)s)")
    add(
        "--data",
        type=lambda text: Path(text).resolve(),
        metavar="DIR",
        default=cache,
        help="input cache (%(default)s)",
    )
    return parser


def parse_with_workloads(parser: argparse.ArgumentParser) -> argparse.Namespace:
    add = add_data_options(parser).add_argument
    add("--runs", type=positive, metavar="K", default=3, help="runs of each (%(default)s)")
    known = sorted(path.parent.name for path in WORKLOADS.glob("*/duckdb.sql"))
    return parse_with_names(parser, known)
