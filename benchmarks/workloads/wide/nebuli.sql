-- 19 columns, of which it reads seven, in 10 s tumbling windows.
CREATE LOGICAL SOURCE turbines(
    ts UINT64 NOT NULL, turbine TEXT NOT NULL, running BOOLEAN NOT NULL, c1 FLOAT64 NOT NULL,
    c2 FLOAT64 NOT NULL, c3 FLOAT64 NOT NULL, c4 FLOAT64 NOT NULL, c5 FLOAT64 NOT NULL,
    c6 FLOAT64 NOT NULL, c7 FLOAT64 NOT NULL, c8 FLOAT64 NOT NULL, c9 FLOAT64 NOT NULL,
    c10 FLOAT64 NOT NULL, c11 FLOAT64 NOT NULL, c12 FLOAT64 NOT NULL, c13 FLOAT64 NOT NULL,
    c14 FLOAT64 NOT NULL, c15 FLOAT64 NOT NULL, c16 FLOAT64 NOT NULL);
CREATE PHYSICAL SOURCE FOR turbines TYPE File SET(file_path = '${turbines}');

SELECT start, end, turbine,
       AVG(c1 * c2) AS power, MAX(c9) AS hottest, MIN(c16) AS slowest
FROM turbines
WHERE running
GROUP BY turbine
WINDOW TUMBLING(ts, SIZE 10 SEC)
INTO File(file_path = '${out}');
