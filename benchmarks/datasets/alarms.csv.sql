-- Half of --rows: 500 sites, 50,000 alarms a second. Both texts hold commas, so they are quoted, and
-- a quarter of the messages hold quotes too.
SELECT event_time(i, 50) AS ts,
       concat('Hall ', draw(i, 4, 20), ', line ', draw(i, 5, 25)) AS site,
       concat(['Door open, ', 'Overheated, ', 'Valve "B" stuck, ', 'Low pressure, '][1 + draw(i, 6, 4)],
              draw(i, 7, 600), ' s') AS message,
       draw(i, 15, 5) AS severity
FROM range(${rows} // 2) t(i)
