"""MATCH_RECOGNIZE beside a reference that backtracks, on seeded random patterns and rows."""

import random
import unittest
from dataclasses import dataclass

from engine import QueryError, by_key, draw_rows, ordered, run

VARIABLES = "ABC"
QUANTIFIERS = {
    "*": (0, 99),
    "+": (1, 99),
    "?": (0, 1),
    "{2}": (2, 2),
    "{1,3}": (1, 3),
    "{2,}": (2, 99),
}


@dataclass(frozen=True)
class Match:
    """The rows of one key from `first` on, as these variables."""

    rows: list
    first: int
    variables: str = ""

    @property
    def end(self):
        return self.first + len(self.variables)

    def places(self, variable):
        return [self.first + index for index, own in enumerate(self.variables) if own == variable]

    def values(self, variable):
        return [self.rows[place][3] for place in self.places(variable)]

    def present(self, variable):
        return [value for value in self.values(variable) if value is not None]

    def back(self, count):
        return self.rows[self.end - 1 - count][3] if self.end > count else None


def at(values, index):
    return values[index] if -len(values) <= index < len(values) else None


def less(one, other):
    return one is not None and other is not None and one < other


def draw_condition(rng, own):
    """As SQL, and as a test of a match that has just taken its row."""
    other, limit = rng.choice(VARIABLES), rng.randint(1, 4)
    return rng.choice(
        [
            ("TRUE", lambda match: True),
            (f"v < {limit}", lambda match: less(match.back(0), limit)),
            (f"{own}.v > {limit - 1}", lambda match: less(limit - 1, match.back(0))),
            (f"{own}.v > PREV({own}.v)", lambda match: less(match.back(1), match.back(0))),
            (
                f"v > {other}.v - 1",
                lambda match: less(at(match.values(other), -1), increased(match.back(0))),
            ),
            (
                f"v < FIRST({other}.v) + 1",
                lambda match: less(match.back(0), increased(at(match.values(other), 0))),
            ),
            (
                f"NOT (v < LAST({own}.v, 1)) IS TRUE",
                lambda match: not less(match.back(0), at(match.values(own), -2)),
            ),
            (f"COALESCE(SUM({own}.v), 0) < 6", lambda match: sum(match.present(own)) < 6),
            (
                f"COUNT({other}.*) < 3 AND v > 0",
                lambda match: len(match.places(other)) < 3 and less(0, match.back(0)),
            ),
        ]
    )


def increased(value):
    return None if value is None else value + 1


def draw_part(rng, depth):
    """As SQL, as a tree, and whether it may be empty. What is repeated may not."""
    kind = (
        rng.choice(["variable", "sequence", "either", "repeat", "repeat"]) if depth else "variable"
    )
    if kind == "variable":
        name = rng.choice(VARIABLES)
        return name, (kind, name), False
    (text, tree, may_be_empty), (other_text, other_tree, other_may) = (
        draw_part(rng, depth - 1) for _ in "12"
    )
    if kind == "sequence":
        return f"({text} {other_text})", (kind, [tree, other_tree]), may_be_empty and other_may
    if kind == "either" or may_be_empty:
        return f"({text} | {other_text})", ("either", [tree, other_tree]), may_be_empty or other_may
    sign, is_reluctant = rng.choice(list(QUANTIFIERS)), rng.random() < 0.3
    least, most = QUANTIFIERS[sign]
    return (
        f"({text}){sign}{'?' * is_reluctant}",
        (kind, tree, least, most, is_reluctant),
        least == 0,
    )


def extend(tree, match, fits):
    """All ways to go on, the preferred one first."""
    if tree[0] == "variable":
        longer = Match(match.rows, match.first, match.variables + tree[1])
        if longer.end <= len(match.rows) and fits(longer):
            yield longer
    elif tree[0] == "either":
        for part in tree[1]:
            yield from extend(part, match, fits)
    elif tree[0] == "sequence":
        for longer in extend(tree[1][0], match, fits):
            yield from extend(("sequence", tree[1][1:]), longer, fits) if tree[1][1:] else [longer]
    else:
        _, part, least, most, is_reluctant = tree
        if least <= 0 and is_reluctant:
            yield match
        for longer in extend(part, match, fits) if most else []:
            yield from extend(("repeat", part, least - 1, most - 1, is_reluctant), longer, fits)
        if least <= 0 and not is_reluctant:
            yield match


def recognize(rows, tree, fits, skip):
    first = 0
    while first < len(rows):
        match = next(extend(tree, Match(rows, first), fits), None)
        first += 1
        if match is None:
            continue
        present = match.present("B")
        mean = sum(present) / len(present) if present else None
        ends = rows[match.first][1], rows[match.end - 1][1]
        yield (
            rows[0][2],
            *ends,
            len(match.places("A")),
            mean,
            at(match.values("C"), 1),
            max(present, default=None),
        )
        if skip == "PAST LAST ROW":
            first = match.end
        elif skip != "TO NEXT ROW":
            first = at(match.places("B"), 0 if "FIRST" in skip else -1)
            if first in (None, match.first):
                raise QueryError


class MatchRecognizeTest(unittest.TestCase):
    def check(self, seed):
        """Returns how many matches there were."""
        rng = random.Random(seed)
        parts = [draw_part(rng, depth) for depth in rng.choices([0, 1, 2], k=3)]
        text = " ".join(part[0] for part in parts)
        if all(part[2] for part in parts) or not set(VARIABLES) <= set(text):
            return 0
        conditions = {name: draw_condition(rng, name) for name in VARIABLES}
        within = rng.choice([None, None, 6, 20])
        skip = rng.choice(["PAST LAST ROW"] * 4 + ["TO NEXT ROW"] * 2 + ["TO FIRST B", "TO LAST B"])
        # Few for each key, since the reference may try every way.
        rows = [
            (time, number, number // 24 * 2 + rng.randrange(2), value)
            for time, number, _, value in draw_rows(rng, 72)
        ]

        def fits(match):
            is_in_time = (
                within is None or match.rows[match.end - 1][0] - match.rows[match.first][0] < within
            )
            return is_in_time and conditions[match.variables[-1]][1](match)

        query = f"""SELECT * FROM a MATCH_RECOGNIZE(PARTITION BY k ORDER BY ts
            MEASURES FIRST(id), LAST(id), COUNT(A.*), AVG(B.v), FIRST(C.v, 1), MAX(B.v)
            AFTER MATCH SKIP {skip} PATTERN ({text})
            {"" if within is None else f"WITHIN {within} MS"}
            DEFINE {", ".join(f"{name} AS {sql}" for name, (sql, _) in conditions.items())})"""
        tree = ("sequence", [part[1] for part in parts])
        with self.subTest(seed=seed, query=query):
            try:
                expected = ordered(
                    row for own in by_key(rows) for row in recognize(own, tree, fits, skip)
                )
            except QueryError:
                self.assertRaisesRegex(
                    QueryError, "SKIP TO .* cannot go on", run, seed, {"a": rows}, query
                )
                return 0
            self.assertEqual(
                run(seed, {"a": rows}, query, parallelism=1 + (seed % 7 == 0)), expected
            )
            return len(expected)
        return 0

    def test_random_patterns(self):
        self.assertGreater(sum(self.check(seed) for seed in range(200)), 500)
