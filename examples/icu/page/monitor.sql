-- What the monitor shows besides the alerts, in the order in which main.ts takes it.
SELECT ts, millivolts AS level FROM ecg;
SELECT ts, level FROM pulse;
SELECT ts, systolic AS level FROM pressure;
SELECT frame FROM rgb;
SELECT frame FROM thermal;
SELECT picture AS frame FROM xray;
