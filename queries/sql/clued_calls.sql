-- Which calls in scope may be a try with a switch, or the failure before one? Few sessions show any sign of a switch.
WITH signed AS MATERIALIZED (
    SELECT session_id, bool_or(regexp_matches(args, $inputs::VARCHAR)) AS has_input
    FROM calls JOIN scope USING (thread_id)
    WHERE regexp_matches(coalesce(command, path), $switches::VARCHAR) OR command IS NOT NULL AND regexp_matches(args, $inputs::VARCHAR)
    GROUP BY session_id
),
made AS MATERIALIZED (
    SELECT calls.*, session_id, redundant,
           regexp_matches(coalesce(command, path), $switches::VARCHAR) OR regexp_matches(args, $inputs::VARCHAR) AS clued
    FROM calls JOIN scope USING (thread_id) JOIN signed USING (session_id)
    WHERE has_input AND command IS NOT NULL OR regexp_matches(coalesce(command, path), $switches::VARCHAR || '|' || $commands::VARCHAR)
)
SELECT * EXCLUDE (redundant)
FROM ({exchanges})
-- Times can run backwards within a thread, and its calls must not.
ORDER BY session_id, redundant, max(time) OVER (PARTITION BY thread_id ORDER BY call) NULLS FIRST, thread_id >> 24, line, call
