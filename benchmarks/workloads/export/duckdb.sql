-- A large output: a quarter of the rows, with a computed float.
SELECT ts, sensor, temperature, temperature * 1.8 + 32 AS fahrenheit, humidity, pressure
FROM read_csv('${readings}', auto_detect = false, header = false, columns = {
    ts: 'UBIGINT', sensor: 'INTEGER', temperature: 'DOUBLE', humidity: 'DOUBLE',
    pressure: 'INTEGER'})
WHERE sensor < 250
