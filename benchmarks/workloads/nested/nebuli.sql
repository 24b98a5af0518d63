-- JSON whose records differ in shape: a nested value per machine in 10 s tumbling windows.
CREATE LOGICAL SOURCE machines(
    ts UINT64 NOT NULL, machine TEXT NOT NULL, "motor.celsius" FLOAT64 NOT NULL, fault TEXT);
CREATE PHYSICAL SOURCE FOR machines TYPE File SET(file_path = '${machines}');

SELECT start, end, machine, MAX("motor.celsius") AS hottest, COUNT(fault) AS faults
FROM machines
GROUP BY machine
WINDOW TUMBLING(ts, SIZE 10 SEC)
INTO File(file_path = '${out}');
