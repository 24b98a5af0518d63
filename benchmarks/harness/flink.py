"""Apache Flink: the streaming peer."""

import json
from pathlib import Path

from harness.process import BenchError, Process, execute
from harness.workload import BENCHMARKS, THREADS, Run, Workload, render

# Chosen for throughput: with a small heap, the large-state jobs mostly collect garbage.
JVM_OPTIONS = [
    "-Xms8g",
    "-Xmx8g",
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
]


class Flink:
    """Flink in streaming mode. A workload's runs share one JVM; only the jobs are timed."""

    name = "flink"

    def __init__(self, home: Path) -> None:
        pattern = "lib/flink-dist*.jar"
        jars = [*home.glob(pattern), *home.glob(f"lib/python*/site-packages/pyflink/{pattern}")]
        if not jars:
            raise BenchError(f"no Flink installation in {home}")
        self.jars = jars[0].parent / "*"

    @staticmethod
    def partition(file: Path) -> Path:
        """Deal a file's lines, in turn, into one file per thread, and return their folder.

        Flink reads one local file with one thread. Cutting it into ranges would put the
        readers far apart in event time; dealt lines keep them in step, each one ascending.
        """
        folder = file.with_suffix(f".{THREADS}parts")
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            partial.mkdir(exist_ok=True)
            execute("split", f"--number=r/{THREADS}", file, partial / "part-")
            partial.rename(folder)
        return folder

    def run_scripts(self, scripts: list[Path], scratch: Path) -> Process:
        runner = BENCHMARKS / "flink" / "RunJobs.java"
        execute("javac", "-proc:none", "-cp", self.jars, "-d", scratch, runner)
        options = [*JVM_OPTIONS, f"-Djava.io.tmpdir={scratch}", "-cp", f"{scratch}:{self.jars}"]
        return execute("java", *options, "RunJobs", str(THREADS), *scripts)

    def run(self, workload: Workload, count: int, scratch: Path) -> list[Run]:
        inputs = {name: self.partition(file) for name, file in workload.inputs.items()}
        execute("wc", "-l", *(part for folder in inputs.values() for part in folder.iterdir()))
        settings = render(BENCHMARKS / "flink" / "settings.sql", {"threads": THREADS})
        outs = [scratch / f"flink-{index}" for index in range(count)]
        scripts = [out.with_suffix(".sql") for out in outs]
        for out, script in zip(outs, scripts, strict=True):
            job = render(workload.folder / "flink.sql", {**inputs, "out": out})
            script.write_text(settings + job)
        done = self.run_scripts(scripts, scratch)
        jobs = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        startup = jobs[0]["submitted_ms"] / 1e3 - done.launched_at
        return [
            Run(job["run_ms"] / 1e3, job["cpu_ms"] / 1e3, done.peak_rss, out / "part-*", startup)
            for job, out in zip(jobs, outs, strict=True)
        ]
