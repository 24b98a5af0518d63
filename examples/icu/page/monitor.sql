-- What the monitor shows besides the alerts, in the order in which main.ts takes it.
SELECT ts, millivolts AS level FROM ecg;
SELECT ts, level FROM pulse;
SELECT ts, systolic AS level FROM pressure;
SELECT frame FROM rgb;
SELECT picture AS frame FROM xray;
SELECT IMAGE_WIDTH(FROM_BASE64(frame)) AS width, IMAGE_PIXELS(FROM_BASE64(frame)) AS levels
FROM thermal;
