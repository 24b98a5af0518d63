-- 65,536 text keys in 10 s tumbling windows.
CREATE LOGICAL SOURCE ad_events(
    ts UINT64 NOT NULL, user_id UINT64 NOT NULL, page_id UINT64 NOT NULL,
    campaign_id UINT64 NOT NULL, ad_type TEXT NOT NULL, event_type TEXT NOT NULL,
    ip_address TEXT NOT NULL);
CREATE PHYSICAL SOURCE FOR ad_events TYPE File SET(file_path = '${ad_events}');

SELECT start, end, ip_address,
       COUNT(*) AS events
FROM ad_events
GROUP BY ip_address
WINDOW TUMBLING(ts, SIZE 10 SEC)
INTO File(file_path = '${out}');
