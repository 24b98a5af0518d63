-- Keys under Zipf's law in 10 s tumbling windows; HAVING keeps the busy ones.
SELECT ts - ts % 10000 AS start_ms, start_ms + 10000 AS end_ms, host,
       SUM(bytes) AS total
FROM read_csv('${transfers}', auto_detect = false, header = false, columns = {
    ts: 'UBIGINT', host: 'BIGINT', bytes: 'BIGINT'})
GROUP BY start_ms, host
HAVING total > 20000
