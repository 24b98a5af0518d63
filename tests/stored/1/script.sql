CREATE WORKER 'cloud';
CREATE WORKER 'edge' SET(downstream = 'cloud');
CREATE LOGICAL SOURCE s(ts INT64, id INT32, v INT64, note VARSIZED, site VARSIZED);
CREATE PHYSICAL SOURCE FOR s TYPE File
  SET(file_path = 'in.csv', host = 'edge', tags.site = 'north', rows_per_second = 5, max_delay = '0 SEC');
SELECT * FROM s INTO File(file_path = 'rows.out');
SELECT start, id, AVG(v), MEDIAN(v), MAX(note) FROM s GROUP BY id
  WINDOW SLIDING(ts, SIZE 3 SEC, ADVANCE BY 1 SEC) ORDER BY id LIMIT 2 INTO File(file_path = 'sliding.csv');
SELECT start, id, SUM(v) FROM s GROUP BY id WINDOW SESSION(ts, GAP 1 SEC) INTO File(file_path = 'sessions.csv');
SELECT start, SUM(v) FROM s WINDOW SLIDING(ts, SIZE 4 ROWS, ADVANCE BY 2 ROWS) INTO File(file_path = 'counted.csv');
SELECT start, end FROM s WINDOW THRESHOLD(ts, v > 20) INTO File(file_path = 'alarms.csv');
SELECT ts, LAG(v, 2) OVER (PARTITION BY id ORDER BY ts) FROM s LIMIT 11 INTO File(file_path = 'lagged.csv');
SELECT start, a.ts, b.ts FROM s a JOIN s b ON a.v < b.v WINDOW TUMBLING(ts, SIZE 3 SEC)
  INTO File(file_path = 'joined.csv');
