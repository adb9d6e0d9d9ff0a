-- Which calls of these sessions have a command or a path, and what came back?
WITH made AS MATERIALIZED (
    SELECT calls.*, session_id, redundant
    FROM calls JOIN scope USING (thread_id)
    WHERE session_id IN (SELECT unnest($sessions::VARCHAR[])) AND (command IS NOT NULL OR path IS NOT NULL)
)
SELECT * EXCLUDE (redundant)
FROM ({exchanges})
-- Times can run backwards within a thread, and its calls must not.
ORDER BY session_id, redundant, max(time) OVER (PARTITION BY thread_id ORDER BY call) NULLS FIRST, thread_id >> 24, line, call
