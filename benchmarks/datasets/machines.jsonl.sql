-- An eighth of --rows: 1,000 machines, with a nested object, a list of zero to three tags, and a
-- fault that is mostly null.
SELECT event_time(i, 12) AS ts,
       concat('press-', draw(i, 57, 1000)) AS machine,
       {rpm: draw(i, 58, 3000), celsius: draw(i, 59, 1200) / 10} AS motor,
       ['night', 'export', 'trial'][:draw(i, 60, 4)] AS tags,
       CASE WHEN draw(i, 61, 10) = 0 THEN 'belt slips' END AS fault
FROM range(${rows} // 8) t(i)
