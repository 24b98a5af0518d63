-- Ctrl-Enter runs the script. A SELECT without INTO shows its rows below.
WITH readings AS (
  SELECT 10 * n AS ts, n % 3 AS sensor, 20 + 3 * (n % 3) + 4 * SIN(n / 150.0 + n % 3) AS celsius
  FROM Generator(generator_schema = 'SEQUENCE INT64 0 1000000 1', max_delay = '0 MS',
                 generator_rate_config = 'emit_rate 100', SCHEMA(n INT64 NOT NULL)))
SELECT start, sensor, ROUND(AVG(celsius), 2) AS celsius
FROM readings
GROUP BY sensor
WINDOW TUMBLING(ts, SIZE 250 MS);
