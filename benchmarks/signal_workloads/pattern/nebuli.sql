-- A level that goes from very low through the middle to very high.
SELECT * FROM File(file_path = '${levels}', SCHEMA(ts INT64 NOT NULL, sensor INT32 NOT NULL, level INT32 NOT NULL))
MATCH_RECOGNIZE(
    PARTITION BY sensor ORDER BY ts
    MEASURES A.ts AS began, C.ts AS ended, COUNT(B.level) AS steps
    AFTER MATCH SKIP PAST LAST ROW
    PATTERN (A B+ C)
    DEFINE A AS A.level < 10,
           B AS B.level >= 10 AND B.level < 90,
           C AS C.level >= 90 AND C.level - A.level > 85)
INTO File(file_path = '${out}');
