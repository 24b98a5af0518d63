-- Each boiler publishes {"time": "2026-03-02T10:00:00Z", "celsius": 81.5} to boilers/NAME.
CREATE LOGICAL SOURCE readings(time TIMESTAMP, boiler TEXT, celsius FLOAT64);
CREATE PHYSICAL SOURCE FOR readings TYPE MQTT
  SET(server_uri = 'mqtt://127.0.0.1:1883', topic = 'boilers/{boiler}', format = 'JSON');

-- Whoever changes a limit in the database changes it for the running queries.
CREATE TABLE limits(boiler TEXT PRIMARY KEY, most FLOAT64) TYPE PostgreSQL
  SET(server_uri = 'postgresql://postgres@127.0.0.1:5432/postgres');
INSERT INTO limits VALUES ('east', 90), ('west', 120);

SELECT start, r.boiler, COUNT(*) AS readings, MAX(celsius) AS hottest, MAX(celsius - most) AS excess
FROM readings r JOIN limits l ON r.boiler = l.boiler
GROUP BY r.boiler
WINDOW TUMBLING(time, SIZE 1 MINUTE)
INTO PostgreSQL(server_uri = 'postgresql://postgres@127.0.0.1:5432/postgres', table = 'minutes');

SELECT start, r.boiler, MAX(celsius) AS hottest, MAX(celsius - most) AS excess
FROM readings r JOIN limits l ON r.boiler = l.boiler
WHERE celsius > most
GROUP BY r.boiler
WINDOW TUMBLING(time, SIZE 1 MINUTE)
INTO MQTT(server_uri = 'mqtt://127.0.0.1:1883', topic = 'alarms/{boiler}', format = 'JSON');
