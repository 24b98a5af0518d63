"""PATTERN beside a reference that scans ahead from each row, on seeded random patterns and rows."""

import random
import unittest

from engine import by_key, draw_rows, ordered, run

# Each is its text, and the orders of variables that can fill it.
STEPS = [
    ("{0}", ["0"]),
    ("{0}", ["0"]),
    ("{0}[2]", ["00"]),
    ("({0} AND {1})", ["01", "10"]),
    ("({0} OR {1})", ["0", "1"]),
    ("(({0} SEQ {1}) OR {2})", ["01", "2"]),
]


class Case:
    """A SEQ of such steps, with absences between them, and perhaps a first step of 1 to 3 rows."""

    def __init__(self, rng):
        self.names = iter("ABCDEFGHIJKLMNOP")
        self.streams, self.values, self.steps, texts = {}, {}, [], []
        self.extras = rng.choice([0, 0, 2])
        for index in range(rng.randint(2, 3)):
            text, orders = STEPS[0] if index == 0 and self.extras else rng.choice(STEPS)
            names = [self.add_variable(rng) for _ in range(text.count("{"))]
            absent = self.add_variable(rng) if rng.random() < 0.35 else None
            self.steps.append(
                ([[names[int(digit)] for digit in order] for order in orders], absent)
            )
            texts.append(text.format(*names) + ("[1:3]" if index == 0 and self.extras else ""))
            texts += [f"NOT {absent}"] if absent else []
        self.text = " SEQ ".join(texts)
        self.filled = sorted(
            {name for orders, _ in self.steps for order in orders for name in order}
        )
        self.greater = rng.choice([name for name in self.streams if name != "A"])
        self.within = rng.choice([3, 10, 40])

    def add_variable(self, rng):
        name = next(self.names)
        self.streams[name], self.values[name] = (
            rng.choice("aab"),
            rng.sample(range(5), rng.randint(1, 3)),
        )
        return name

    def query(self):
        conditions = [f"{name}.v IN ({str(values)[1:-1]})" for name, values in self.values.items()]
        return f"""PATTERN p := {self.text}
            FROM {", ".join(f"{stream} AS {name}" for name, stream in self.streams.items())}
            PARTITION BY k ORDER BY ts WHERE {" AND ".join(conditions)} AND {self.greater}.v >= A.v
            WITHIN {self.within} MS SELECT {", ".join(f"{name}.id" for name in self.filled)}"""

    def fits(self, name, row, taken):
        if row[4] != self.streams[name] or row[3] not in self.values[name]:
            return False
        pair, with_row = {"A", self.greater}, {**taken, name: row}
        if name not in pair:
            return True
        if pair <= with_row.keys():
            return with_row[self.greater][3] >= with_row["A"][3]
        # The comparison is left to the other, if that can still come.
        first_orders = self.steps[0][0]
        is_later = all(self.greater not in order for order in first_orders)
        orders_with_both = [order for order in first_orders if pair <= set(order)]
        return (name == "A" and is_later) or any(order[0] == name for order in orders_with_both)

    def fill(self, index, rows, taken):
        """Takes rows off the iterator until the step is filled. Returns whether it is."""
        orders, _ = self.steps[index]
        rests, is_all = [list(order) for order in orders], orders[0] == orders[-1][::-1]
        extras = self.extras if index == 1 else 0
        absent = self.steps[index - 1][1]  # It counts until this step has a row.
        for row in rows:
            has_begun = rests != orders
            name = next((rest[0] for rest in rests if self.fits(rest[0], row, taken)), None)
            if name is not None:
                is_first_row, taken[name] = not taken, row
                rests = [
                    rest[rest[0] == name :]
                    for rest in rests
                    if rest[0] == name or not (is_all or is_first_row)
                ]
                if [] in rests:
                    if len(orders) > 1 and not is_all and name == orders[1][0]:
                        taken.pop(orders[0][0], None)
                    return True
            elif has_begun:
                continue
            elif extras and self.fits("A", row, taken):
                taken["A"], extras = row, extras - 1
            elif not taken or (absent is not None and self.fits(absent, row, taken)):
                return False
        return False

    def attempt(self, rows, last_time):
        limit, taken = rows[0][0] + self.within, {}
        in_time = iter([row for row in rows if row[0] <= limit])
        if not all(self.fill(index, in_time, taken) for index in range(len(self.steps))):
            return
        absent = self.steps[-1][1]
        if absent is None or (
            last_time > limit and not any(self.fits(absent, row, taken) for row in in_time)
        ):
            yield [taken[name][1] if name in taken else None for name in self.filled]


class PatternLanguageTest(unittest.TestCase):
    def test_random_patterns(self):
        matches = 0
        for seed in range(100):
            rng = random.Random(seed)
            case = Case(rng)
            sources = {
                stream: draw_rows(rng, 120) for stream in dict.fromkeys(case.streams.values())
            }
            rows = sorted(
                ((*row, stream) for stream, own in sources.items() for row in own),
                key=lambda row: row[0],
            )
            expected = ordered(
                match
                for own in by_key(rows)
                for first in range(len(own))
                for match in case.attempt(own[first:], rows[-1][0])
            )
            matches += len(expected)
            with self.subTest(seed=seed, query=case.query()):
                self.assertEqual(run(seed, sources, case.query()), expected)
        self.assertGreater(matches, 500)
