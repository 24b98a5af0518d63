-- Quoted text: a search in the messages, then counts per site in 10 s tumbling windows.
SELECT ts - ts % 10000 AS start_ms, start_ms + 10000 AS end_ms, site,
       COUNT(*) AS alarms, MAX(severity) AS worst
FROM read_csv('${alarms}', auto_detect = false, header = false, quote = '"', escape = '"', columns = {
    ts: 'UBIGINT', site: 'VARCHAR', message: 'VARCHAR', severity: 'INTEGER'})
WHERE message LIKE '%stuck%'
GROUP BY start_ms, site
