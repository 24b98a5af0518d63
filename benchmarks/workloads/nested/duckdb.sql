-- JSON whose records differ in shape: a nested value per machine in 10 s tumbling windows.
SELECT ts - ts % 10000 AS start_ms, start_ms + 10000 AS end_ms, machine,
       MAX(motor.celsius) AS hottest, COUNT(fault) AS faults
FROM read_json('${machines}', format = 'newline_delimited', columns = {
    ts: 'UBIGINT', machine: 'VARCHAR', motor: 'STRUCT(celsius DOUBLE)', fault: 'VARCHAR'})
GROUP BY start_ms, machine
