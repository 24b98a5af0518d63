"""ASOF JOIN and RESAMPLE beside naive references, on seeded random rows."""

import random
import unittest

from engine import by_key, draw_rows, ordered, run


def as_of(left, right, *, is_keyed, is_strict, within, keeps_unmatched):
    for time, number, key, _ in left:
        partners = [
            row
            for row in right
            if (row[0] < time if is_strict else row[0] <= time)
            and (within is None or time - row[0] <= within)
            and (not is_keyed or (key is not None and row[2] == key))
        ]
        if partners:
            yield number, partners[-1][1], partners[-1][3]
        elif keeps_unmatched:
            yield number, None, None


def fill_between(before, after, time, fill):
    if fill == "LINEAR":
        if before[3] is None or after[3] is None:
            return None
        return before[3] + (after[3] - before[3]) * (time - before[0]) / (after[0] - before[0])
    takes_later = fill == "NEAREST" and after[0] - time < time - before[0]
    return after[3] if takes_later else before[3]


def resample(rows, step, fill, gap):
    for time in range(rows[0][0] + -rows[0][0] % step, rows[-1][0] + 1, step):
        after = next(row for row in rows if row[0] >= time)
        if after[0] == time:
            yield time, after[2], after[3], False
            continue
        before = [row for row in rows if row[0] < time][-1]
        is_too_far = gap is not None and after[0] - before[0] > gap
        yield time, after[2], None if is_too_far else fill_between(before, after, time, fill), True


class AlignmentTest(unittest.TestCase):
    def test_as_of_join(self):
        for seed in range(30):
            rng = random.Random(seed)
            left, right = (
                draw_rows(rng, rng.choice([60, 400])),
                draw_rows(rng, rng.choice([5, 400])),
            )
            flags = {
                name: rng.random() < 0.6 for name in ("is_keyed", "is_strict", "keeps_unmatched")
            }
            within = rng.choice([None, 0, 4, 20])
            query = " ".join(
                [
                    "SELECT a.id, b.id, b.v FROM a ASOF" + " LEFT" * flags["keeps_unmatched"],
                    "JOIN b ON" + " a.k = b.k AND" * flags["is_keyed"],
                    "a.ts > b.ts" if flags["is_strict"] else "a.ts >= b.ts",
                    "" if within is None else f"WITHIN {within} MS",
                ]
            )
            with self.subTest(seed=seed, query=query):
                expected = ordered(as_of(left, right, within=within, **flags))
                parallelism = 2 if flags["is_keyed"] and seed % 3 == 0 else 1
                actual = run(seed, {"a": left, "b": right}, query, parallelism=parallelism)
                self.assertEqual(actual, expected)

    def test_as_of_join_with_far_more_rows_than_a_batch(self):
        left = [(time, time, time % 1000, 0) for time in range(0, 90_000, 7)]
        right = [(time, time, time % 1000, time) for time in range(90_000)]
        query = "SELECT a.id, b.v FROM a ASOF LEFT JOIN b ON a.k = b.k AND a.ts > b.ts WITHIN 1 SEC"
        expected = ordered((row[0], row[0] - 1000 if row[0] >= 1000 else None) for row in left)
        for seed in range(3):
            self.assertEqual(run(seed, {"a": left, "b": right}, query), expected)

    def test_resample(self):
        for seed in range(30):
            rng = random.Random(seed)
            rows = draw_rows(rng, 150)
            step, gap = rng.choice([1, 2, 5, 30]), rng.choice([None, 3, 15])
            fill = rng.choice(["LINEAR", "PREVIOUS", "NEAREST"])
            query = f"""SELECT ts, k, v, filled FROM RESAMPLE(a, ts, EVERY {step} MS, BY (k),
                FILL {fill} {"" if gap is None else f", MAX GAP {gap} MS"})"""
            with self.subTest(seed=seed, query=query):
                expected = ordered(
                    row for own in by_key(rows) for row in resample(own, step, fill, gap)
                )
                self.assertEqual(run(seed, {"a": rows}, query), expected)

    def test_a_key_that_stops_does_not_stall_a_spread_query(self):
        rows = [(time, 0, 8 + time % 8 if time > 0 else 1, 1) for time in range(600_000)]
        query = """SELECT SUM(n) FROM (SELECT COUNT(*) AS n FROM RESAMPLE(a, ts, EVERY 4 MS, BY (k))
            GROUP BY k, ts WINDOW TUMBLING(ts, SIZE 1 SEC))"""
        expected = sum(own[-1][0] // 4 - (own[0][0] - 1) // 4 for own in by_key(rows))
        self.assertEqual(run(1, {"a": rows}, query, parallelism=2), [[expected]])

    def test_a_window_after_long_gaps_gets_all_rows(self):
        rows = [(gap * 50_000 + key, 0, key, 1) for gap in range(5) for key in (1, 2)]
        query = """SELECT start, COUNT(*) FROM RESAMPLE(a, ts, EVERY 1 MS, BY (k))
            WINDOW TUMBLING(ts, SIZE 100 SEC)"""
        for seed in range(6):
            self.assertEqual(
                run(seed, {"a": rows}, query), [[0, 199_997], [100_000, 200_000], [200_000, 5]]
            )
