-- Which calls in scope ran without an error, of the tools that fit these globs?
WITH tools AS (
    SELECT tool FROM (SELECT DISTINCT tool FROM calls), (SELECT unnest($tools::VARCHAR[]) AS pattern) WHERE tool GLOB pattern
)
SELECT c.*, true AS answered, s.session_id, s.project
FROM calls c
JOIN scope s USING (thread_id)
SEMI JOIN (FROM results WHERE is_error IS false) USING (thread_id, call)
WHERE tool IN (FROM tools)
