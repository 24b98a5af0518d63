-- NULLs in the key and in both values, in 10 s tumbling windows.
SELECT time_bucket(INTERVAL 10 SECOND, seen) AS opening, zone,
       AVG(speed) AS mean, COUNT(speed) AS measured, MIN(fuel) AS emptiest
FROM read_csv('${trips}', auto_detect = false, header = false, columns = {
    seen: 'TIMESTAMP', vehicle: 'INTEGER', latitude: 'DOUBLE', longitude: 'DOUBLE',
    zone: 'INTEGER', speed: 'DOUBLE', fuel: 'INTEGER'})
GROUP BY opening, zone
