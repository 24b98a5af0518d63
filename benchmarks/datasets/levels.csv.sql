-- 1,000 sensors that take turns, 100,000 readings a second, so no sensor has a time twice.
SELECT event_time(i, 100) AS ts, i % 1000 AS sensor, draw(i, 20, 100) AS level
FROM range(${rows}) t(i)
