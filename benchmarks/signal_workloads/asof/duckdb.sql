-- The readings that are above their sensor's latest limit.
SELECT r.ts, r.sensor, level, highest
FROM read_csv('${levels}', auto_detect = false, header = false, columns = {
    ts: 'BIGINT', sensor: 'INTEGER', level: 'INTEGER'}) r
ASOF JOIN read_csv('${limits}', auto_detect = false, header = false, columns = {
    ts: 'BIGINT', sensor: 'INTEGER', highest: 'INTEGER'}) l
ON r.sensor = l.sensor AND r.ts >= l.ts
WHERE level - highest > 0
