CREATE LOGICAL SOURCE s(ts INT64, id INT32, v INT64, note VARSIZED);
CREATE PHYSICAL SOURCE FOR s TYPE File SET(file_path = 'in.csv', rows_per_second = 5, max_delay = '0 SEC');
CREATE STREAM kept AS SELECT ts, id, v, note FROM s SET(history_size = '1 MB');
SELECT ts, REPEAT(note, 30) AS wide FROM kept INTO File(file_path = 'rows.out') SET(since = 'start');
SELECT start, SUM(v), SEEN_SHARE() FROM kept WINDOW TUMBLING(ts, SIZE 3 SEC)
  INTO File(file_path = 'summed.csv') SET(since = 'start', priority = 2);
