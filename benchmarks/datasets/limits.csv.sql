-- A tenth of --rows: a new limit for each of those sensors ten times a second.
SELECT event_time(i, 10) AS ts, i * 7 % 1000 AS sensor, 90 + draw(i, 21, 10) AS highest
FROM range(${rows} // 10) t(i)
