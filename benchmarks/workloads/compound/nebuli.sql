-- A key of a text and a number, with 30,000 values, in 10 s tumbling windows.
CREATE LOGICAL SOURCE ad_events(
    ts UINT64 NOT NULL, user_id UINT64 NOT NULL, page_id UINT64 NOT NULL,
    campaign_id UINT64 NOT NULL, ad_type TEXT NOT NULL, event_type TEXT NOT NULL,
    ip_address TEXT NOT NULL);
CREATE PHYSICAL SOURCE FOR ad_events TYPE File SET(file_path = '${ad_events}');

SELECT start, end, event_type, campaign_id,
       COUNT(*) AS events, MAX(user_id) AS newest
FROM ad_events
GROUP BY event_type, campaign_id
WINDOW TUMBLING(ts, SIZE 10 SEC)
INTO File(file_path = '${out}');
