-- 1,000 sensors that each report once a second.
SELECT event_time(i, 1) AS ts,
       i % 1000 AS sensor,
       (draw(i, 1, 10000) - 2000) / 100 AS temperature
FROM range(${rows}) t(i)
