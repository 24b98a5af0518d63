-- DuckDB has no patterns, so it finds the same rows by window functions, as the reference.
WITH numbered AS (
    SELECT *, row_number() OVER (PARTITION BY sensor ORDER BY ts) AS place
    FROM read_csv('${levels}', auto_detect = false, header = false, columns = {
        ts: 'BIGINT', sensor: 'INTEGER', level: 'INTEGER'}))
SELECT sensor, lag(ts) OVER own AS began, ts AS ended, place - lag(place) OVER own - 1 AS steps
FROM numbered
WHERE level < 10 OR level >= 90
WINDOW own AS (PARTITION BY sensor ORDER BY ts)
QUALIFY lag(level) OVER own < 10 AND level - lag(level) OVER own > 85 AND level >= 90 AND steps > 0
