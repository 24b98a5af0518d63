"""NebulaStream on a workload."""

from collections.abc import Sequence
from pathlib import Path

from harness.process import Process, execute
from harness.workload import THREADS, Run, Workload, render


class Nebuli:
    """Timed as a whole process: start-up and query compilation count."""

    name = "nebuli"

    def __init__(self, binary: Path) -> None:
        self.binary = binary

    def run(self, workload: Workload, out: Path) -> Run:
        done = self.run_script(self.write_script(workload, out))
        execute("sed", "-i", "1d", out)  # DuckDB cannot skip a header that has stray quotes.
        return Run(done.wall, done.cpu, done.peak_rss, out)

    @staticmethod
    def write_script(workload: Workload, out: Path) -> Path:
        script = out.with_suffix(".sql")
        script.write_text(render(workload.folder / "nebuli.sql", {**workload.inputs, "out": out}))
        return script

    def run_script(self, script: Path, cores: Sequence[int] = ()) -> Process:
        """With `cores`, it is confined to those, and has a thread for each."""
        confined = ("taskset", "--cpu-list", ",".join(map(str, cores))) if cores else ()
        threads = str(len(cores) or THREADS)
        return execute(*confined, self.binary, "run", "--threads", threads, script)
