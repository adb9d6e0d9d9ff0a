-- Which calls of these tools ran? A command that exits with an error has run too, but outside the scope only successes matter.
WITH tools AS (
    SELECT tool FROM (SELECT DISTINCT tool FROM calls), (SELECT unnest($tools::VARCHAR[]) AS pattern) WHERE tool GLOB pattern
),
made AS (FROM calls WHERE tool IN (FROM tools) AND thread_id >> 24 IN (SELECT file_id FROM listed))
SELECT x.*, t.session_id, t.project, s.rank IS NOT NULL AS in_scope
FROM ({exchanges}) x
JOIN threads t USING (thread_id)
LEFT JOIN scope s USING (thread_id)
WHERE answered AND (NOT is_error OR in_scope AND error_text IS NOT NULL)
ORDER BY t.session_id, x.time, thread_id, x.line, x.call
