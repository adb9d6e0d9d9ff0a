-- What happened between turns? An older extractor kept neither the source nor the stance of a prompt.
SELECT * EXCLUDE (record) REPLACE (
    coalesce(source, CASE WHEN kind <> 'prompt' THEN NULL WHEN detail = 'not_typed' THEN 'nobody' WHEN amount = 0 THEN 'unknown' ELSE 'person' END) AS source,
    coalesce(stance, if(kind = 'prompt', 'other', NULL)) AS stance
)
FROM events
