-- 100,000 people in a city of 30 by 30 km within one second: half anywhere, half in 500 crowds.
SELECT event_time(i, 100) AS ts,
       52.38 + (draw(crowd, 22, 270000) + draw(i, 23, 2000)) / 1e6 AS lat,
       13.18 + (draw(crowd, 24, 440000) + draw(i, 25, 3000)) / 1e6 AS lon
FROM (SELECT i, IF(i % 2 = 0, i + 1000, i // 2 % 500) AS crowd FROM range(100000) t(i))
