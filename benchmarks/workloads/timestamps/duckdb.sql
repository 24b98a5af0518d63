-- ISO 8601 times and long decimals: each vehicle's mean position in 10 s tumbling windows.
SELECT time_bucket(INTERVAL 10 SECOND, seen) AS opening, vehicle,
       AVG(latitude) AS north, AVG(longitude) AS east
FROM read_csv('${trips}', auto_detect = false, header = false, columns = {
    seen: 'TIMESTAMP', vehicle: 'INTEGER', latitude: 'DOUBLE', longitude: 'DOUBLE',
    zone: 'INTEGER', speed: 'DOUBLE', fuel: 'INTEGER'})
GROUP BY opening, vehicle
