"""DuckDB: the batch peer, which also generates the inputs and checks every engine's output."""

import json
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.process import Process, execute
from harness.workload import THREADS, Run, Workload, render

FLOAT_TOLERANCE = 1e-7

# It takes a CSV file with declared columns for tiny, and would run an as-of join as nested loops.
FASTEST = "SET preserve_insertion_order = false; SET asof_loop_join_threshold = 0;"

Checksum = dict[str, int | float]


class DuckDB:
    """Its command-line program, timed as a whole process."""

    name = "duckdb"

    def __init__(self, binary: Path) -> None:
        self.binary = binary

    def sql(self, text: str) -> Process:
        settings = f"SET threads = {THREADS}; SET autoinstall_known_extensions = false;"
        return execute(self.binary, "-init", os.devnull, "-json", "-c", f"{settings}\n{text}")

    def query(self, text: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads(self.sql(text).stdout)
        return rows

    def run(self, workload: Workload, out: Path) -> Run:
        select = render(workload.folder / "duckdb.sql", workload.inputs)
        done = self.sql(f"{FASTEST} COPY ({select}) TO '{out}' (HEADER false)")
        return Run(done.wall, done.cpu, done.peak_rss, out)

    def result_types(self, workload: Workload) -> list[str]:
        select = render(workload.folder / "duckdb.sql", workload.inputs)
        columns = self.query(f"SELECT column_type FROM (DESCRIBE {select})")
        return [column["column_type"] for column in columns]

    def checksum(self, run: Run, types: Sequence[str]) -> Checksum:
        """Row count and per-column sums, exact except for DOUBLE columns.

        Plain sums would miss a value filed under the wrong key, so the exact columns are
        also hashed together, and that hash weights the DOUBLE columns.
        """
        columns = {f"c{position}": kind for position, kind in enumerate(types, 1)}
        row_hash = f"hash({', '.join(['0', *(c for c in columns if columns[c] != 'DOUBLE')])})"
        terms = {"rows": "1", "row_hash": row_hash}
        for column, kind in columns.items():
            terms[column] = {
                "DOUBLE": f"{column} * (1 + {row_hash} % 16)",
                "VARCHAR": f"hash({column})",
                "TIMESTAMP": f"epoch_us({column})",
            }.get(kind, column)
        sums = ", ".join(f"coalesce(sum({t}), 0)::VARCHAR AS {n}" for n, t in terms.items())
        [row] = self.query(
            f"SELECT {sums} FROM read_csv('{run.output}', columns = {columns},"
            " auto_detect = false, header = false)"
        )
        return {n: float(v) if columns.get(n) == "DOUBLE" else int(v) for n, v in row.items()}


def differences(expected: Checksum, actual: Checksum) -> list[str]:
    def same(a: int | float, b: int | float) -> bool:
        return math.isclose(a, b, rel_tol=FLOAT_TOLERANCE) if isinstance(a, float) else a == b

    return [f"{n} {actual[n]} != {v}" for n, v in expected.items() if not same(v, actual[n])]
