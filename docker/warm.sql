-- Each shop's freezers publish {"celsius": -18.5} to SHOP/FREEZER.
CREATE LOGICAL SOURCE readings(shop TEXT, freezer INT, celsius DOUBLE);
CREATE PHYSICAL SOURCE FOR readings TYPE MQTT SET(host = 'harbour', tags.shop = 'Harbour',
  server_uri = 'mqtt://mosquitto:1883', topic = 'harbour/{freezer}', format = 'JSON');
CREATE PHYSICAL SOURCE FOR readings TYPE MQTT SET(host = 'station', tags.shop = 'Station',
  server_uri = 'mqtt://mosquitto:1883', topic = 'station/{freezer}', format = 'JSON');

SELECT * FROM readings WHERE celsius > -15
INTO MQTT(server_uri = 'mqtt://mosquitto:1883', topic = 'alarms', format = 'JSON')
SET(name = 'warm');
