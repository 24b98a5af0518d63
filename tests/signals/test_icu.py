"""The intensive care example, as a user runs it."""

import csv
import itertools
import os
import subprocess
import unittest
from pathlib import Path

RUN = Path(__file__).parents[2] / "examples" / "icu" / "run"
SECONDS = 20
CONDITIONS = {
    "hemodynamic shock": ["low-pressure", "weak-pulse", "cold-hands"],
    "ARDS": ["white-lungs", "uneven-pulse", "crackles"],
}


def alerts(*episodes):
    command = [RUN, "--nebuli", os.environ["NEBULI"], "--speed", "1000", *episodes]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stderr
    assert "no medical device" in outcome.stderr
    return list(csv.DictReader(outcome.stdout.splitlines()))


class IcuTest(unittest.TestCase):
    def test_each_alert_fires_in_its_episode(self):
        raised = alerts("healthy", "shock", "healthy", "ards", "healthy")
        self.assertEqual(
            [
                (
                    int(row["second"]) // SECONDS,
                    row["alert"],
                    row["heart_rate"],
                    row["lactate"],
                    row["oxygen"],
                )
                for row in raised
            ],
            [(1, "hemodynamic shock", "75", "4.8", "92"), (3, "ARDS", "75", "1.1", "55")],
        )

    def test_none_fires_for_the_healthy_or_for_two_conditions(self):
        pairs = [
            ",".join(pair)
            for three in CONDITIONS.values()
            for pair in itertools.combinations(three, 2)
        ]
        self.assertEqual(alerts(*(episode for pair in pairs for episode in ("healthy", pair))), [])
