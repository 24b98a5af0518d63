"""DBSCAN beside a reference that compares all pairs, on seeded random points."""

import math
import random
import unittest

from engine import ordered, run

# A city, the date line, and both poles.
CENTRES = [(52.52, 13.4), (-16.8, 180), (89.999, 0), (-89.9995, 77)]
METRES_PER_DEGREE = 6_371_008.8 * math.pi / 180


def distance(one, other):
    latitude, longitude, to_latitude, to_longitude = map(math.radians, (*one, *other))
    across = (
        math.cos(latitude) * math.cos(to_latitude) * math.sin((to_longitude - longitude) / 2) ** 2
    )
    half_angle = math.asin(math.sqrt(math.sin((to_latitude - latitude) / 2) ** 2 + across))
    return 2 * math.degrees(half_angle) * METRES_PER_DEGREE


def find_clusters(points, metres, least):
    near = [
        [j for j, other in enumerate(points) if distance(point, other) <= metres]
        for point in points
    ]
    cores = {i for i in range(len(points)) if len(near[i]) >= least}
    roots = {}
    for root in sorted(cores):
        waiting = [root]
        while waiting:
            if (core := waiting.pop()) not in roots:
                roots[core] = root
                waiting += [other for other in near[core] if other in cores]
    numbers = {}
    for index, point in enumerate(points):
        homes = sorted(
            (distance(point, points[core]), core) for core in near[index] if core in cores
        )
        yield numbers.setdefault(roots[homes[0][1]], len(numbers) + 1) if homes else None


def draw_point(rng, centre, metres):
    latitude = centre[0] + rng.gauss(0, metres) / METRES_PER_DEGREE
    narrowing = math.cos(math.radians(centre[0]))
    longitude = centre[1] + rng.gauss(0, metres) / METRES_PER_DEGREE / narrowing
    return math.copysign(90 - abs(90 - abs(latitude)), latitude), (longitude + 180) % 360 - 180


class ClusteringTest(unittest.TestCase):
    def test_dbscan(self):
        found = set()
        for seed in range(24):
            rng = random.Random(seed)
            metres, least = rng.choice([2, 60, 30_000]), rng.choice([1, 3, 8])
            centre, spread = CENTRES[seed % len(CENTRES)], metres * rng.choice([1, 3, 5])
            rows = [
                (number, rng.randrange(2), *draw_point(rng, centre, spread))
                for number in range(600)
            ]
            expected = []
            for start in (0, 300):
                for key in (0, 1):
                    own = [row for row in rows[start : start + 300] if row[1] == key]
                    clusters = find_clusters([row[2:] for row in own], metres, least)
                    expected += [
                        (start, row[0], cluster) for row, cluster in zip(own, clusters, strict=True)
                    ]
            found |= {row[2] for row in expected}
            query = f"""SELECT start, ts, cluster FROM DBSCAN(a, lat, lon, DISTANCE {metres},
                MIN POINTS {least}, BY (k), WINDOW TUMBLING(ts, SIZE 300 MS))"""
            with self.subTest(seed=seed, query=query):
                columns = "ts INT64, k INT64, lat FLOAT64, lon FLOAT64"
                self.assertEqual(run(seed, {"a": rows}, query, columns), ordered(expected))
        self.assertLessEqual({None, 1, 2, 3}, found)
