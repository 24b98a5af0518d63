-- Two alerts for an intensive care bed, each from three conditions in signals of different kinds
-- and rates. The data, the models and the thresholds are made up. This is no medical device.

-- 250 a second.
CREATE LOGICAL SOURCE ecg(ts INT64 NOT NULL, bed INT32 NOT NULL, millivolts FLOAT64 NOT NULL);
CREATE PHYSICAL SOURCE FOR ecg TYPE File
  SET(file_path = 'ecg.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- The oximeter's waveform, about 100 a second.
CREATE LOGICAL SOURCE pulse(ts INT64 NOT NULL, bed INT32 NOT NULL, level FLOAT64 NOT NULL);
CREATE PHYSICAL SOURCE FOR pulse TYPE File
  SET(file_path = 'pulse.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- One a second.
CREATE LOGICAL SOURCE pressure(ts INT64 NOT NULL, bed INT32 NOT NULL, systolic FLOAT64 NOT NULL);
CREATE PHYSICAL SOURCE FOR pressure TYPE File
  SET(file_path = 'pressure.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- PNG in base64, five a second.
CREATE LOGICAL SOURCE rgb(ts INT64 NOT NULL, bed INT32 NOT NULL, frame TEXT NOT NULL);
CREATE PHYSICAL SOURCE FOR rgb TYPE File
  SET(file_path = 'rgb.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- 16-bit PNG, two a second.
CREATE LOGICAL SOURCE thermal(ts INT64 NOT NULL, bed INT32 NOT NULL, frame TEXT NOT NULL);
CREATE PHYSICAL SOURCE FOR thermal TYPE File
  SET(file_path = 'thermal.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- PNG, one in ten seconds.
CREATE LOGICAL SOURCE xray(ts INT64 NOT NULL, bed INT32 NOT NULL, picture TEXT NOT NULL);
CREATE PHYSICAL SOURCE FOR xray TYPE File
  SET(file_path = 'xray.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

-- A second of breathing in each row, at 2,000 Hz.
CREATE LOGICAL SOURCE sound(ts INT64 NOT NULL, bed INT32 NOT NULL, samples FLOAT32[] NOT NULL);
CREATE PHYSICAL SOURCE FOR sound TYPE File
  SET(file_path = 'sound.jsonl', tags.bed = 1, replay_speed = 1, time_column = 'ts');

CREATE TABLE labs(ts INT64, bed INT32, lactate FLOAT64, oxygen INT32) TYPE ODBC
  SET(connection_string = 'Driver=SQLite3;Database=labs.db');

CREATE MODEL perfusion('perfusion.onnx') INPUT(heat FLOAT32[], light FLOAT32[]) OUTPUT(poor FLOAT32);
CREATE MODEL breathing('breathing.onnx') INPUT(bands FLOAT32[]) OUTPUT(abnormal FLOAT32);

WITH
  -- The heart rate, from one peak of the ECG to the next.
  heart AS (
    SELECT * FROM ecg MATCH_RECOGNIZE(
      PARTITION BY bed ORDER BY ts
      MEASURES Again.ts AS ts, 60000 / (Again.ts - Peak.ts) AS rate
      AFTER MATCH SKIP TO Again
      PATTERN (Peak Any*? Again) WITHIN 3 SEC
      DEFINE Peak AS millivolts > 0.8 AND PREV(millivolts) <= 0.8,
             Again AS millivolts > 0.8 AND PREV(millivolts) <= 0.8)),

  -- Each wave of the pulse, and how high it is.
  waves AS (
    SELECT * FROM RESAMPLE(pulse, ts, EVERY 20 MS, BY (bed), MAX GAP 1 SEC) MATCH_RECOGNIZE(
      PARTITION BY bed ORDER BY ts
      MEASURES Low.ts AS ts, MAX(High.level) AS height
      PATTERN (High+ Low)
      DEFINE High AS level > 0.1, Low AS level <= 0.1)),

  -- Four low waves in a row.
  weak AS (
    SELECT * FROM waves MATCH_RECOGNIZE(
      PARTITION BY bed ORDER BY ts
      MEASURES LAST(ts) AS ts
      AFTER MATCH SKIP TO NEXT ROW
      PATTERN (Faint{4})
      DEFINE Faint AS height < 0.45)),

  -- Waves that are high and low by turns.
  uneven AS (
    SELECT * FROM waves MATCH_RECOGNIZE(
      PARTITION BY bed ORDER BY ts
      MEASURES LAST(ts) AS ts
      AFTER MATCH SKIP TO NEXT ROW
      PATTERN ((Strong Faint){2})
      DEFINE Faint AS Faint.height < 0.7 * Strong.height)),

  -- The two cameras have different rates, so each thermal frame takes the latest RGB frame.
  hands AS (
    SELECT ts, bed, poor FROM MODEL_INFERENCE(perfusion, (
      SELECT t.ts, t.bed,
             IMAGE_PIXELS(IMAGE_RESIZE(FROM_BASE64(t.frame), 4, 4)) AS heat,
             IMAGE_PIXELS(IMAGE_RESIZE(IMAGE_GRAY(FROM_BASE64(r.frame)), 4, 4)) AS light
      FROM thermal t ASOF JOIN rgb r ON t.bed = r.bed AND t.ts >= r.ts WITHIN 1 SEC))),

  lungs AS (
    SELECT ts, bed, IMAGE_SHARE_ABOVE(FROM_BASE64(picture), 180, 8, 12, 48, 40) AS white FROM xray),

  breaths AS (
    SELECT ts, bed, abnormal FROM MODEL_INFERENCE(breathing, (
      SELECT ts, bed, MEL_SPECTRUM(samples, 2000, 8) AS bands FROM sound))),

  -- All that is known of the patient, once a second.
  patient AS (
    SELECT p.ts, p.bed, heart.rate AS heart_rate, lactate, oxygen,
           systolic < 90 AND weak.ts IS NOT NULL AND poor > 0.5 AS is_in_shock,
           white > 0.4 AND uneven.ts IS NOT NULL AND abnormal > 0.5 AS has_ards
    FROM pressure p
      ASOF LEFT JOIN heart ON p.bed = heart.bed AND p.ts >= heart.ts WITHIN 3 SEC
      ASOF LEFT JOIN weak ON p.bed = weak.bed AND p.ts >= weak.ts WITHIN 2 SEC
      ASOF LEFT JOIN uneven ON p.bed = uneven.bed AND p.ts >= uneven.ts WITHIN 2 SEC
      ASOF LEFT JOIN hands ON p.bed = hands.bed AND p.ts >= hands.ts WITHIN 2 SEC
      ASOF LEFT JOIN lungs ON p.bed = lungs.bed AND p.ts >= lungs.ts
      ASOF LEFT JOIN breaths ON p.bed = breaths.bed AND p.ts >= breaths.ts WITHIN 2 SEC
      ASOF LEFT JOIN labs ON p.bed = labs.bed AND p.ts >= labs.ts)

-- An alert is raised once its conditions have held for three seconds.
SELECT start / 1000 AS second, bed, alert,
       LAST(heart_rate) AS heart_rate, LAST(lactate) AS lactate, LAST(oxygen) AS oxygen
FROM patient, UNNEST(['hemodynamic shock', 'ARDS']) AS alert
GROUP BY bed, alert
WINDOW THRESHOLD(ts, IF(alert = 'ARDS', has_ards, is_in_shock) IS TRUE, FOR 3 SEC, EMIT ON OPEN)
HAVING end IS NULL
SET(name = 'alerts');
