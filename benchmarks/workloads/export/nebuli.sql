-- A large output: a quarter of the rows, with a computed float.
CREATE LOGICAL SOURCE readings(
    ts UINT64 NOT NULL, sensor INT32 NOT NULL, temperature FLOAT64 NOT NULL,
    humidity FLOAT64 NOT NULL, pressure INT32 NOT NULL);
CREATE PHYSICAL SOURCE FOR readings TYPE File SET(file_path = '${readings}');

SELECT ts, sensor, temperature, temperature * 1.8 + 32 AS fahrenheit, humidity, pressure
FROM readings
WHERE sensor < 250
INTO File(file_path = '${out}');
