-- Which calls in scope have a command or a path that fits an expression? Of a session in which the
-- other inputs of any call fit a second expression, every command is wanted.
WITH whole AS (
    SELECT DISTINCT session_id FROM calls JOIN scope USING (thread_id) WHERE command IS NOT NULL AND regexp_matches(args, $inputs::VARCHAR)
),
made AS MATERIALIZED (
    SELECT calls.*, session_id, redundant
    FROM calls JOIN scope USING (thread_id)
    WHERE regexp_matches(coalesce(command, path), $texts::VARCHAR) OR command IS NOT NULL AND session_id IN (FROM whole)
)
SELECT * EXCLUDE (redundant)
FROM ({exchanges})
-- Times can run backwards within a thread, and its calls must not.
ORDER BY session_id, redundant, max(time) OVER (PARTITION BY thread_id ORDER BY call) NULLS FIRST, thread_id >> 24, line, call
