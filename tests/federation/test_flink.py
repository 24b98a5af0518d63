"""Queries give the same rows through a real Flink cluster as without it."""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from flink_cluster import PATIENCE, FlinkCluster, eventually, find_flink, free_port

NEBULI = Path(os.environ["NEBULI"])
SKIPPED = 77
ODD_NAME = '"a`b\' -- ${x}"'
ODD_TEXT = "it's `ü`\\ \"; --"
ODD_LITERAL = ODD_TEXT.replace("'", "''")

SOURCES = f"""
CREATE WORKER 'cloud' SET(tier = 'cloud');
CREATE WORKER 'north' SET(downstream = 'cloud');
CREATE WORKER 'south' SET(downstream = 'cloud');
CREATE LOGICAL SOURCE readings(ts INT64, at TIMESTAMP, pump VARSIZED, bar FLOAT64, n INT16);
CREATE PHYSICAL SOURCE FOR readings TYPE File SET(file_path = 'north.csv', host = 'north', @);
CREATE PHYSICAL SOURCE FOR readings TYPE File SET(file_path = 'south.csv', host = 'south', @);
CREATE LOGICAL SOURCE orders(
  ts INT64, at TIMESTAMP, pump TEXT, window_end FLOAT32, {ODD_NAME} INT8);
CREATE PHYSICAL SOURCE FOR orders TYPE File SET(file_path = 'orders.csv', @);
CREATE TABLE sites TYPE File SET(file_path = 'sites.csv');
""".replace("@", "header = FALSE, rows_per_second = 150, max_delay = '300 MS'")

QUERIES = {
    "edges": "SELECT start, end, pump, COUNT(*), COUNT(bar), SUM(n), AVG(bar), MIN(bar), MAX(at)"
    " FROM readings WHERE n > 1 GROUP BY pump WINDOW TUMBLING(ts, SIZE 1 SEC)",
    "sliding": "SELECT start, SUM(bar) / 2 + 0.1 AS half, COUNT(*) FROM readings"
    " WINDOW SLIDING(ts, SIZE 3 SEC, ADVANCE BY 1 SEC) HAVING MAX(n) > 8 OR MIN(bar) IS NULL",
    "local": f"SELECT start, pump, AVG({ODD_NAME}), SUM(window_end), MAX(window_end) FROM orders"
    " GROUP BY pump WINDOW SLIDING(at, SIZE 500 MS, ADVANCE BY 250 MS)",
    "offset": "SELECT start, end, COUNT(*) FROM readings"
    " WINDOW SLIDING(at, SIZE 1400 MS, ADVANCE BY 700 MS, OFFSET 30 MS)",
    "join": "SELECT * FROM readings r JOIN orders o ON r.pump = o.pump AND r.bar > o.window_end"
    " WINDOW TUMBLING(ts, SIZE 200 MS) WHERE r.n > 3",
    "outer": f"SELECT start, r.ts, o.ts, UPPER(o.pump), {ODD_NAME}"
    f" FROM readings r FULL JOIN orders o ON r.n = {ODD_NAME}"
    f" AND (r.pump = '{ODD_LITERAL}' OR o.pump = 'b')"
    " WINDOW SLIDING(at, SIZE 200 MS, ADVANCE BY 100 MS)",
    "enriched": "SELECT start, w.site, total, s.pump FROM (SELECT start, site, SUM(n) AS total"
    " FROM readings r JOIN sites s ON r.pump = s.pump GROUP BY site"
    " WINDOW TUMBLING(ts, SIZE 2 SEC)) w JOIN sites s ON w.site = s.site",
    "twice": "SELECT start, MAX(total) FROM (SELECT start AS ts, SUM(n) AS total FROM readings"
    " WINDOW TUMBLING(ts, SIZE 100 MS)) WINDOW TUMBLING(ts, SIZE 1 SEC)",
}


def write_rows(path, chance):
    """Out of order, with NULLs, and with a few that are late. The times cross 1970's start."""
    with path.open("w", newline="") as file:
        for step in range(600):
            time = max(step * 15 - chance.choice([0] * 30 + [100, 250, 2000]), 0)
            second, rest = divmod(time + 56_000, 1000)
            minute = "1969-12-31T23:59" if second < 60 else "1970-01-01T00:00"
            row = [
                time,
                f"{minute}:{second % 60:02}.{rest:03}{chance.randrange(1000):03}Z",
                chance.choice(["a", "b", ODD_TEXT, None]),
                chance.choice([chance.randrange(80) / 8] * 9 + [None]),
                chance.choice([*range(10), None]),
            ]
            csv.writer(file).writerow(row)


class FlinkTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.flink = FlinkCluster(find_flink(), folder)
        cls.addClassCleanup(cls.flink.close)
        cls.flink.await_slots()

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" it's")))
        (self.folder / "runner.jar").write_bytes(self.flink.runner.read_bytes())
        self.engine = (
            f"CREATE ENGINE big TYPE Flink SET(url = '{self.flink.url}', folder = 'exchange',"
            " runner = 'runner.jar', timeout = '2 MIN');"
        )

    def nebuli(self, *arguments):
        done = subprocess.run(
            [NEBULI, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def script(self, suffix, settings):
        queries = (
            f"{query} INTO File(file_path = '{name}.{suffix}') SET(name = '{name}'{settings});"
            for name, query in QUERIES.items()
        )
        return SOURCES + self.engine + "".join(queries)

    def test_the_rows_are_the_same(self):
        chance = random.Random(12)
        for name in ("north", "south", "orders"):
            write_rows(self.folder / f"{name}.csv", chance)
        (self.folder / "sites.csv").write_text("pump,site\na,hill\nb,dale\n")
        before = len(self.flink.ask("/jobs")["jobs"])
        self.nebuli("run", "-e", self.script("alone", ""))
        through = self.nebuli("run", "-e", self.script("through", ", engine = 'big'"))
        self.assertNotIn("go to `big`", through.stderr)
        self.assertEqual(len(self.flink.ask("/jobs")["jobs"]), before + len(QUERIES) + 1)
        for name in QUERIES:
            with self.subTest(name):
                alone, delegated = (
                    sorted((self.folder / f"{name}.{suffix}").read_text().splitlines())
                    for suffix in ("alone", "through")
                )
                self.assertGreater(len(alone), 5)
                self.assertEqual(delegated, alone)
        self.assertEqual(list((self.folder / "exchange").iterdir()), [])
        self.assertEqual(self.flink.ask("/jars")["files"], [])

    def start_daemons(self):
        self.address = f"127.0.0.1:{free_port()}"
        for program, *flags in (
            ("nes-coordinator", "--listen", self.address),
            ("nes-worker", "--name", "cloud", "--coordinator", self.address),
        ):
            command = [NEBULI.with_name(program), *flags]
            daemon = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
            self.enterContext(daemon)
            self.addCleanup(daemon.terminate)

    def status(self):
        status = self.nebuli("-s", self.address, "status", "live", "--json").stdout
        return json.loads(status)["queries"][0]

    def start_live_query(self):
        """Returns its job's id, once results are coming."""
        self.start_daemons()
        query = (
            "CREATE WORKER cloud; SELECT COUNT(*) FROM Generator(SCHEMA(ts INT64),"
            " generator_schema = 'SEQUENCE INT64 0 1000000000 1') WINDOW TUMBLING(ts, SIZE 1 SEC)"
            " INTO Void() SET(name = 'live', engine = 'big')"
        )
        self.nebuli("-s", self.address, "submit", "-e", self.engine + query)
        eventually(lambda: any(map(self.status().get, ("rows_out", "error"))))
        self.assertFalse(self.status()["error"])
        return eventually(lambda: re.search(r"job (\w+) is running", str(self.status())))[1]

    def await_error(self):
        return eventually(lambda: self.status()["error"])

    def test_stopping_the_query_cancels_the_job(self):
        job = self.start_live_query()
        self.nebuli("-s", self.address, "stop", "live")
        self.assertEqual(self.status()["state"], "stopped")
        eventually(lambda: self.flink.ask(f"/jobs/{job}/status")["status"] == "CANCELED")

    def test_a_job_that_fails_gives_its_reason(self):
        job = self.start_live_query()
        (self.folder / "junk").write_text("junk\n")
        (self.folder / "junk").rename(self.folder / "exchange" / job / "input_0" / "junk.json")
        self.assertRegex(self.await_error(), f"Engine `big`: Flink's job {job} has failed: .*junk")

    def test_a_job_that_is_cancelled_there_fails_the_query(self):
        job = self.start_live_query()
        self.flink.ask(f"/jobs/{job}?mode=cancel", "PATCH")
        self.assertIn("has been ended on the cluster", self.await_error())


if __name__ == "__main__":
    if find_flink() is None:
        print("Skipped, for want of Flink. Set NES_FLINK, as docs/development.md says.")
        sys.exit(SKIPPED)
    unittest.main()
