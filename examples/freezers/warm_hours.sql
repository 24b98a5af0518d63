-- The hours in which a freezer was too warm. Each shop has a gateway, which filters and
-- aggregates its own readings, and sends only partial results to the cloud.
CREATE WORKER 'cloud' SET(tier = 'cloud');
CREATE WORKER 'harbour' SET(tier = 'fog', downstream = 'cloud');
CREATE WORKER 'station' SET(tier = 'fog', downstream = 'cloud');

CREATE LOGICAL SOURCE readings(time TIMESTAMP, shop TEXT, freezer INT, celsius DOUBLE);
CREATE PHYSICAL SOURCE FOR readings TYPE File
  SET(file_path = 'harbour.csv', host = 'harbour', tags.shop = 'Harbour');
CREATE PHYSICAL SOURCE FOR readings TYPE File
  SET(file_path = 'station.csv', host = 'station', tags.shop = 'Station');

SELECT start, shop, freezer, COUNT(*) AS readings, MAX(celsius) AS warmest
FROM readings
WHERE celsius > -15
GROUP BY shop, freezer
WINDOW TUMBLING(time, SIZE 1 HOUR)
SET(name = 'warm_hours');
