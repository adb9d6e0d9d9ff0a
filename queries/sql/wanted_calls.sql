-- Which calls did the wanted turns make, and what came back?
SELECT c.*, r.line IS NOT NULL AS answered, r.is_error, r.size AS result_size, r.front_type AS result_type, r.time AS result_time, r.paths, r.agent_id,
       e.text AS error_text
FROM (FROM calls SEMI JOIN wanted USING (thread_id, turn)) c
LEFT JOIN (FROM results SEMI JOIN wanted USING (thread_id)) r USING (thread_id, call)
LEFT JOIN (SELECT thread_id, call, text FROM errors SEMI JOIN wanted USING (thread_id, turn) WHERE starts_with(text, 'Exit code')) e USING (thread_id, call)
