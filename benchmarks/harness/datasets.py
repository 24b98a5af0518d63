"""Seeded input files, which are generated once and then cached."""

import hashlib
import sys
from pathlib import Path
from string import Template

from harness.duckdb import DuckDB
from harness.workload import BENCHMARKS, Workload, render


def generate(duckdb: DuckDB, recipe: Path, rows: int, data: Path) -> Path:
    """Return the input file for datasets/NAME.FORMAT.sql, writing it if it is not cached."""
    name, extension, _ = recipe.name.split(".")
    macros = (recipe.parent / "macros.sql").read_text()
    select = render(recipe, {"rows": rows})
    digest = hashlib.sha256((macros + select).encode()).hexdigest()[:8]
    file = data / f"{name}-{rows}-{digest}.{extension}"
    if not file.exists():
        print(f"generating {file}", file=sys.stderr)
        options = {"csv": "FORMAT csv, HEADER false", "jsonl": "FORMAT json"}[extension]
        data.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(".tmp")
        duckdb.sql(f"{macros} COPY ({select}) TO '{partial}' ({options})")
        partial.rename(file)
    return file


def load_workload(duckdb: DuckDB, folder: Path, rows: int, data: Path) -> Workload:
    """Provide each data set that the workload's DuckDB text names as a placeholder."""
    used = Template((folder / "duckdb.sql").read_text()).get_identifiers()
    paths = (BENCHMARKS / "datasets").glob("*.*.sql")
    recipes = {path.name.split(".")[0]: path for path in paths}
    inputs = {n: generate(duckdb, recipes[n], rows, data) for n in used if n in recipes}
    return Workload(folder, inputs)
