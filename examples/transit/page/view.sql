-- What the map submits whenever its view or a setting changes. It fills in what is in braces.

-- The crowds in view. Those who are in none come as one row, whose cluster is NULL.
WITH
  in_view AS (
    SELECT ts, lat, lon FROM passengers
    WHERE lat BETWEEN {south} AND {north} AND lon BETWEEN {west} AND {east}),
  crowds AS (
    SELECT start AS ts, cluster, COUNT(*) AS people, AVG(lat) AS lat, AVG(lon) AS lon,
           ARRAY_AGG(lat) AS lats, ARRAY_AGG(lon) AS lons
    FROM DBSCAN(in_view, lat, lon, DISTANCE {distance}, MIN POINTS {least},
                WINDOW TUMBLING(ts, SIZE 1 SEC))
    GROUP BY cluster
    WINDOW TUMBLING(start, SIZE 1 SEC)),
  -- A vehicle just out of view may serve a crowd within it.
  seats AS (
    SELECT ts, lat, lon, capacity - occupancy AS free FROM vehicles
    WHERE lat BETWEEN {south} - {reach} / 111000.0 AND {north} + {reach} / 111000.0
      AND lon BETWEEN {west} - {reach} / 111000.0 / COS(RADIANS({north}))
                  AND {east} + {reach} / 111000.0 / COS(RADIANS({north}))
      AND kind IN ({kinds})),
  offers AS (
    SELECT start AS ts, cluster, people, c.lat, c.lon, lats, lons, COALESCE(free, 0) AS free
    FROM crowds c LEFT JOIN seats s
      ON cluster IS NOT NULL AND DISTANCE(c.lat, c.lon, s.lat, s.lon) <= {reach}
    WINDOW TUMBLING(ts, SIZE 1 SEC))
SELECT start AS ts, cluster, MAX(people) AS people, MAX(lat) AS lat, MAX(lon) AS lon,
       SUM(free) AS free, cluster IS NOT NULL AND SUM(free) < MAX(people) AS is_underserved,
       LAST(lats) AS lats, LAST(lons) AS lons
FROM offers
GROUP BY cluster
WINDOW TUMBLING(ts, SIZE 1 SEC)
SET(name = 'crowds_{viewer}', replace = TRUE);

SELECT ts, id, route, kind, lat, lon, capacity, occupancy FROM vehicles
WHERE lat BETWEEN {south} AND {north} AND lon BETWEEN {west} AND {east} AND kind IN ({kinds})
SET(name = 'vehicles_{viewer}', replace = TRUE);
