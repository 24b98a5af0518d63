-- ISO 8601 times and long decimals: each vehicle's mean position in 10 s tumbling windows.
CREATE LOGICAL SOURCE trips(
    seen TIMESTAMP NOT NULL, vehicle INT32 NOT NULL, latitude FLOAT64 NOT NULL,
    longitude FLOAT64 NOT NULL, zone INT32, speed FLOAT64, fuel INT32);
CREATE PHYSICAL SOURCE FOR trips TYPE File SET(file_path = '${trips}');

SELECT start, vehicle,
       AVG(latitude) AS north, AVG(longitude) AS east
FROM trips
GROUP BY vehicle
WINDOW TUMBLING(seen, SIZE 10 SEC)
INTO File(file_path = '${out}');
