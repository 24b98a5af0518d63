-- 19 columns, of which it reads seven, in 10 s tumbling windows.
SELECT ts - ts % 10000 AS start_ms, start_ms + 10000 AS end_ms, turbine,
       AVG(c1 * c2) AS power, MAX(c9) AS hottest, MIN(c16) AS slowest
FROM read_csv('${turbines}', auto_detect = false, header = false, columns = {
    ts: 'UBIGINT', turbine: 'VARCHAR', running: 'BOOLEAN', c1: 'DOUBLE', c2: 'DOUBLE',
    c3: 'DOUBLE', c4: 'DOUBLE', c5: 'DOUBLE', c6: 'DOUBLE', c7: 'DOUBLE', c8: 'DOUBLE',
    c9: 'DOUBLE', c10: 'DOUBLE', c11: 'DOUBLE', c12: 'DOUBLE', c13: 'DOUBLE', c14: 'DOUBLE',
    c15: 'DOUBLE', c16: 'DOUBLE'})
WHERE running
GROUP BY start_ms, turbine
