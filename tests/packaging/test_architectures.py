"""Workers of two architectures make one cluster. `scripts/arm64 test` runs this."""

import os
import random
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

NATIVE = Path(os.environ["NES_BUILD"], "bin")
FOREIGN = Path(os.environ["NES_FOREIGN_PROGRAMS"])

# Each edge shares out its partial results between the clouds. If the architectures hashed a key
# differently, its group would come out twice.
WORKERS = {"cloud1": NATIVE, "cloud2": NATIVE, "north": FOREIGN, "south": NATIVE}
SCRIPT = """
    CREATE WORKER 'cloud1' SET(tier = 'cloud');
    CREATE WORKER 'cloud2' SET(tier = 'cloud', downstream = 'cloud1');
    CREATE WORKER 'north' SET(downstream = 'cloud1', downstream = 'cloud2');
    CREATE WORKER 'south' SET(downstream = 'cloud1', downstream = 'cloud2');
    CREATE LOGICAL SOURCE readings(ts INT64, room TEXT, sensor INT, celsius DOUBLE);
    CREATE PHYSICAL SOURCE FOR readings TYPE File SET(file_path = 'north.csv', host = 'north');
    CREATE PHYSICAL SOURCE FOR readings TYPE File SET(file_path = 'south.csv', host = 'south');
    SELECT start, room, sensor, COUNT(*) AS n, SUM(celsius) AS total, MEDIAN(celsius) AS middle
    FROM readings WHERE celsius > -15 GROUP BY room, sensor WINDOW TUMBLING(ts, SIZE 5 SEC)
    SET(parallelism = 2)"""


class ArchitectureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        chance = random.Random(1)
        for edge in ("north", "south"):
            lines = (
                f"{ts},{'room' * chance.randint(1, 6)},{chance.randrange(20)},"
                f"{chance.randint(-100, 100) / 4}\n"
                for ts in range(20_000)
            )
            (self.folder / f"{edge}.csv").write_text("".join(lines))

    def start(self, *command):
        daemon = self.enterContext(subprocess.Popen(command, cwd=self.folder))
        self.addCleanup(daemon.terminate)

    def rows(self, *arguments):
        command = [NATIVE / "nebuli", *arguments, "-e", SCRIPT]
        output = subprocess.check_output(command, cwd=self.folder, text=True, timeout=240)
        return sorted(output.splitlines())

    def test_a_foreign_edge_gives_the_same_rows(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"127.0.0.1:{server.getsockname()[1]}"
        self.start(NATIVE / "nes-coordinator", "--listen", address)
        for name, programs in WORKERS.items():
            self.start(programs / "nes-worker", "--name", name, "--coordinator", address)
        expected = self.rows("run")
        self.assertEqual(len(expected), 1 + 4 * 6 * 20)
        self.assertEqual(self.rows("-s", address, "submit", "--wait"), expected)
