-- A key of a text and a number, with 30,000 values, in 10 s tumbling windows.
SELECT ts - ts % 10000 AS start_ms, start_ms + 10000 AS end_ms, event_type, campaign_id,
       COUNT(*) AS events, MAX(user_id) AS newest
FROM read_csv('${ad_events}', auto_detect = false, header = false, columns = {
    ts: 'UBIGINT', user_id: 'UBIGINT', page_id: 'UBIGINT', campaign_id: 'UBIGINT',
    ad_type: 'VARCHAR', event_type: 'VARCHAR', ip_address: 'VARCHAR'})
GROUP BY start_ms, event_type, campaign_id
