-- Which calls did the wanted turns make, and what came back?
WITH made AS MATERIALIZED (FROM calls SEMI JOIN wanted USING (thread_id, turn))
SELECT c.*, r.line IS NOT NULL AS answered, r.is_error, r.size AS result_size, r.front_type AS result_type, r.time AS result_time, r.paths, r.agent_id,
       e.text AS error_text
FROM made c
LEFT JOIN (FROM results SEMI JOIN made USING (thread_id, call)) r USING (thread_id, call)
LEFT JOIN (SELECT thread_id, call, text FROM errors SEMI JOIN made USING (thread_id, call) WHERE starts_with(text, 'Exit code')) e USING (thread_id, call)
