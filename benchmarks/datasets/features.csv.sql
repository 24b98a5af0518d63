-- A fifth of --rows: 16 measurements from 0 to 1.
SELECT draw(i, 30, 1000) / 1000, draw(i, 31, 1000) / 1000, draw(i, 32, 1000) / 1000, draw(i, 33, 1000) / 1000,
       draw(i, 34, 1000) / 1000, draw(i, 35, 1000) / 1000, draw(i, 36, 1000) / 1000, draw(i, 37, 1000) / 1000,
       draw(i, 38, 1000) / 1000, draw(i, 39, 1000) / 1000, draw(i, 40, 1000) / 1000, draw(i, 41, 1000) / 1000,
       draw(i, 42, 1000) / 1000, draw(i, 43, 1000) / 1000, draw(i, 44, 1000) / 1000, draw(i, 45, 1000) / 1000
FROM range(${rows} // 5) t(i)
