-- Which calls of these tools ran? A command that exits with an error has run too, but outside the scope only successes matter.
WITH tools AS (
    SELECT tool FROM (SELECT DISTINCT tool FROM calls), (SELECT unnest($tools::VARCHAR[]) AS pattern) WHERE tool GLOB pattern
)
SELECT c.*, true AS answered, r.is_error, r.size AS result_size, r.front_type AS result_type, r.time AS result_time, r.paths, r.agent_id,
       t.session_id, t.project, s.rank IS NOT NULL AS in_scope, e.text AS error_text
FROM calls c
JOIN results r USING (thread_id, call)
JOIN threads t USING (thread_id)
LEFT JOIN scope s USING (thread_id)
LEFT JOIN (SELECT thread_id, call, text FROM errors WHERE starts_with(text, 'Exit code')) e USING (thread_id, call)
WHERE c.tool IN (FROM tools) AND t.file_id IN (SELECT file_id FROM listed) AND (NOT r.is_error OR in_scope AND e.text IS NOT NULL)
