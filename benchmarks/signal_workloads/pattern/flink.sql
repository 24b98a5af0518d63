-- A level that goes from very low through the middle to very high.
CREATE TABLE levels (
    ts BIGINT, sensor INT, level INT,
    rowtime AS TO_TIMESTAMP_LTZ(ts, 3),
    WATERMARK FOR rowtime AS rowtime - INTERVAL '0.001' SECOND
) WITH ('connector' = 'filesystem', 'path' = '${levels}', 'format' = 'csv');

CREATE TABLE results (
    sensor INT, began BIGINT, ended BIGINT, steps BIGINT
) WITH ('connector' = 'filesystem', 'path' = '${out}', 'format' = 'csv');

INSERT INTO results
SELECT * FROM levels MATCH_RECOGNIZE(
    PARTITION BY sensor ORDER BY rowtime
    MEASURES A.ts AS began, C.ts AS ended, COUNT(B.level) AS steps
    AFTER MATCH SKIP PAST LAST ROW
    PATTERN (A B+ C)
    DEFINE A AS A.level < 10,
           B AS B.level >= 10 AND B.level < 90,
           C AS C.level >= 90 AND C.level - A.level > 85);
