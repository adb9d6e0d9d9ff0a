-- Which calls of these tools succeeded? Outside the scope only those that named a file matter.
WITH tools AS (
    SELECT tool FROM (SELECT DISTINCT tool FROM calls), (SELECT unnest($tools::VARCHAR[]) AS pattern) WHERE tool GLOB pattern
)
SELECT c.*, r.is_error, r.size, r.front_type, r.paths, r.agent_id, t.session_id, t.project, s.rank IS NOT NULL
FROM calls c
JOIN results r USING (thread_id, call)
JOIN threads t USING (thread_id)
LEFT JOIN scope s USING (thread_id)
WHERE c.tool IN (FROM tools) AND NOT r.is_error AND t.file_id IN (SELECT file_id FROM listed)
  AND (s.rank IS NOT NULL OR r.paths <> '')
