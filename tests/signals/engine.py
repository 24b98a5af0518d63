"""Runs queries through `nebuli`, in one of several ways."""

import csv
import os
import random
import subprocess
import tempfile
from pathlib import Path

WORKERS = """
CREATE WORKER 'cloud' SET(tier = 'cloud'); CREATE WORKER 'other' SET(tier = 'cloud');
CREATE WORKER 'edge' SET(downstream = 'cloud');
"""


class QueryError(Exception):
    pass


def draw_rows(rng, count, values=5):
    """(ts, id, k, v) in time order, with ties, gaps and NULLs."""
    time, rows = 0, []
    for number in range(count):
        time += rng.choice([0, 1, 1, 2, 3, 12])
        key = rng.choice([1, 1, 1, 2, 2, None])
        rows.append((time, number, key, None if rng.random() < 0.05 else rng.randrange(values)))
    return rows


def by_key(rows):
    return [[row for row in rows if row[2] == key] for key in {row[2] for row in rows}]


def parse(field):
    return (
        {"": None, "true": True, "false": False}[field]
        if field in ("", "true", "false")
        else float(field)
    )


def ordered(rows):
    """For comparing: in a fixed order, with numbers rounded."""
    rounded = ([None if value is None else round(float(value), 6) for value in row] for row in rows)
    return sorted(rounded, key=lambda row: [(value is None, value) for value in row])


def run(seed, sources, query, columns="ts INT64, id INT64, k INT64, v INT64", parallelism=1):
    """The seed picks the threads, the size of blocks, the placement, and whether it crashes."""
    rng = random.Random(seed)
    is_distributed, crashes = rng.random() < 0.3 or parallelism > 1, rng.random() < 0.3
    script = WORKERS if is_distributed else ""
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in sources.items():
            with Path(folder, name).open("w") as file:
                csv.writer(file, lineterminator="\n").writerows(rows)
            # As a live source its watermark moves on from row to row, and not only at its end.
            options = rng.choice(["", ", rows_per_second = 1000000, max_delay = '0 SEC'"])
            options += ", host = 'edge'" if is_distributed else ""
            script += f"""CREATE LOGICAL SOURCE {name}({columns});
                CREATE PHYSICAL SOURCE FOR {name} TYPE File SET(file_path = '{name}'{options});"""
        script += f"{query} INTO File(file_path = 'result', header = FALSE)"
        script += f" SET(parallelism = {parallelism})"
        command = [
            os.environ["NEBULI"],
            "run",
            "-e",
            script,
            "--block-size",
            rng.choice(["64", "4096"]),
        ]
        command += ["--data-dir", "data"] if crashes else []

        def attempt(*flags):
            flags += ("--threads", str(rng.randint(1, 3)))
            return subprocess.run(
                [*command, *flags], cwd=folder, capture_output=True, text=True, check=False
            )

        outcome = attempt("--crash-after", str(rng.randint(1, 12))) if crashes else attempt()
        if crashes and outcome.returncode == -9:
            outcome = attempt()
        if outcome.returncode != 0:
            raise QueryError(f"status {outcome.returncode}: {outcome.stderr}")
        lines = Path(folder, "result").read_text().splitlines()
    return ordered([parse(field) for field in line.split(",")] for line in lines)
