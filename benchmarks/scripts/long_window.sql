-- The `sliding` workload's query, for windows of any size.
SELECT start, end, sensor,
       AVG(temperature) AS mean, MIN(temperature) AS lowest, MAX(temperature) AS highest
FROM File(file_path = '${hours}',
          SCHEMA(ts UINT64 NOT NULL, sensor INT32 NOT NULL, temperature FLOAT64 NOT NULL))
GROUP BY sensor
WINDOW SLIDING(ts, SIZE ${size}, ADVANCE BY 1 SEC)
INTO File(file_path = '${out}');
