-- NULLs in the key and in both values, in 10 s tumbling windows.
CREATE LOGICAL SOURCE trips(
    seen TIMESTAMP NOT NULL, vehicle INT32 NOT NULL, latitude FLOAT64 NOT NULL,
    longitude FLOAT64 NOT NULL, zone INT32, speed FLOAT64, fuel INT32);
CREATE PHYSICAL SOURCE FOR trips TYPE File SET(file_path = '${trips}');

SELECT start, zone,
       AVG(speed) AS mean, COUNT(speed) AS measured, MIN(fuel) AS emptiest
FROM trips
GROUP BY zone
WINDOW TUMBLING(seen, SIZE 10 SEC)
INTO File(file_path = '${out}');
