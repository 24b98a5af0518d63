-- Half of --rows: 2,000 vehicles, 50,000 positions a second. A fifth of the zones, speeds and fuel
-- levels are missing.
SELECT strftime(epoch_ms(event_time(i, 50)), '%Y-%m-%dT%H:%M:%S.%gZ') AS seen,
       draw(i, 48, 2000) AS vehicle,
       (52000000 + draw(i, 49, 1000000)) / 1000000 AS latitude,
       (13000000 + draw(i, 50, 1000000)) / 1000000 AS longitude,
       CASE WHEN draw(i, 51, 5) > 0 THEN draw(i, 52, 300) END AS zone,
       CASE WHEN draw(i, 53, 5) > 0 THEN draw(i, 54, 1200) / 10 END AS speed,
       CASE WHEN draw(i, 55, 5) > 0 THEN draw(i, 56, 101) END AS fuel
FROM range(${rows} // 2) t(i)
