CREATE LOGICAL SOURCE s(ts INT64, id INT32, v INT64, note VARSIZED);
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'in.csv', rows_per_second = 5, max_delay = '0 SEC');
SELECT ts, REPEAT(note, 30) AS wide FROM s INTO File(file_path = 'rows.out');
SELECT a.ts, b.ts, b.note FROM s a ASOF JOIN s b ON a.id = b.id AND a.ts > b.ts INTO File(file_path = 'aligned.csv');
SELECT * FROM RESAMPLE(s, ts, EVERY 700 MS, BY (id)) INTO File(file_path = 'resampled.csv');
SELECT ts, cluster FROM DBSCAN(s, id, v, DISTANCE 900000, MIN POINTS 2, WINDOW TUMBLING(ts, SIZE 1 MIN))
  INTO File(file_path = 'clustered.csv');
SELECT * FROM s MATCH_RECOGNIZE(ORDER BY ts MEASURES SUM(A.v) AS total, MIN(note) AS least, LAST(ts, 1) AS before
  AFTER MATCH SKIP TO NEXT ROW PATTERN (A{5,8})) INTO File(file_path = 'recognized.csv');
PATTERN p := A SEQ B[3] FROM s A, s B PARTITION BY id ORDER BY ts SELECT A.note, MAX(B.v)
  INTO File(file_path = 'matched.csv');
