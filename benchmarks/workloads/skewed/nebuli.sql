-- Keys under Zipf's law in 10 s tumbling windows; HAVING keeps the busy ones.
CREATE LOGICAL SOURCE transfers(
    ts UINT64 NOT NULL, host INT64 NOT NULL, bytes INT64 NOT NULL);
CREATE PHYSICAL SOURCE FOR transfers TYPE File SET(file_path = '${transfers}');

SELECT start, end, host,
       SUM(bytes) AS total
FROM transfers
GROUP BY host
WINDOW TUMBLING(ts, SIZE 10 SEC)
HAVING total > 20000
INTO File(file_path = '${out}');
