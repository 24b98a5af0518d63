-- The readings that are above their sensor's latest limit.
SELECT r.ts, r.sensor, level, highest
FROM File(file_path = '${levels}', SCHEMA(ts INT64 NOT NULL, sensor INT32 NOT NULL, level INT32 NOT NULL)) r
ASOF JOIN File(file_path = '${limits}', SCHEMA(ts INT64 NOT NULL, sensor INT32 NOT NULL, highest INT32 NOT NULL)) l
ON r.sensor = l.sensor AND r.ts >= l.ts
WHERE level - highest > 0
INTO File(file_path = '${out}');
