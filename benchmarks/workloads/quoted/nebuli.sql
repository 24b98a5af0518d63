-- Quoted text: a search in the messages, then counts per site in 10 s tumbling windows.
CREATE LOGICAL SOURCE alarms(
    ts UINT64 NOT NULL, site TEXT NOT NULL, message TEXT NOT NULL, severity INT32 NOT NULL);
CREATE PHYSICAL SOURCE FOR alarms TYPE File SET(file_path = '${alarms}');

SELECT start, end, site,
       COUNT(*) AS alarms, MAX(severity) AS worst
FROM alarms
WHERE message LIKE '%stuck%'
GROUP BY site
WINDOW TUMBLING(ts, SIZE 10 SEC)
INTO File(file_path = '${out}');
