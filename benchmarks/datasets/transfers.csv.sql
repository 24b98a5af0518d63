-- 100,000 transfers a second. Hosts follow Zipf's law: of a million, the busiest ten make a sixth.
SELECT event_time(i, 100) AS ts,
       floor(pow(1000000, draw(i, 18, 1000000000) / 1000000000))::BIGINT AS host,
       draw(i, 19, 1500) AS bytes
FROM range(${rows}) t(i)
