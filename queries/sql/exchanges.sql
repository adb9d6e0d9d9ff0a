-- What came back from each of the calls "made", which the query that includes this one defines?
SELECT c.*, r.line IS NOT NULL AS answered, r.is_error, r.size AS result_size, r.front_type AS result_type, r.time AS result_time,
       r.paths, r.agent_id, r.shown, r.changed, concat_ws(chr(10), r.noticed, m.files) AS noticed, r.echoed, r.shows_start,
       e.text AS error_text
FROM made c
LEFT JOIN (FROM results WHERE thread_id IN (SELECT thread_id FROM made)) r USING (thread_id, call)
LEFT JOIN (SELECT thread_id, call, text FROM errors WHERE starts_with(text, 'Exit code')) e USING (thread_id, call)
LEFT JOIN (
    SELECT thread_id, call, string_agg(ref, chr(10) ORDER BY line) AS files FROM events WHERE kind = 'modified' GROUP BY thread_id, call
) m USING (thread_id, call)
