-- A quarter of --rows: 200 turbines with 16 channels, 25,000 readings a second.
SELECT event_time(i, 25) AS ts,
       concat('WT-', 100 + draw(i, 20, 200)) AS turbine,
       draw(i, 21, 20) > 0 AS running,
       draw(i * 16 + 0, 22, 99999) / 1000, draw(i * 16 + 1, 22, 99999) / 1000,
       draw(i * 16 + 2, 22, 99999) / 1000, draw(i * 16 + 3, 22, 99999) / 1000,
       draw(i * 16 + 4, 22, 99999) / 1000, draw(i * 16 + 5, 22, 99999) / 1000,
       draw(i * 16 + 6, 22, 99999) / 1000, draw(i * 16 + 7, 22, 99999) / 1000,
       draw(i * 16 + 8, 22, 99999) / 1000, draw(i * 16 + 9, 22, 99999) / 1000,
       draw(i * 16 + 10, 22, 99999) / 1000, draw(i * 16 + 11, 22, 99999) / 1000,
       draw(i * 16 + 12, 22, 99999) / 1000, draw(i * 16 + 13, 22, 99999) / 1000,
       draw(i * 16 + 14, 22, 99999) / 1000, draw(i * 16 + 15, 22, 99999) / 1000
FROM range(${rows} // 4) t(i)
