-- Which calls does this file have so far, and which have a result?
SELECT thread_id, call, c.turn, coalesce(c.tool_use_id, r.orphan_id) AS tool_use_id, c.tool, r.line IS NOT NULL AS answered
FROM (FROM calls WHERE thread_id BETWEEN $first AND $last) c
FULL JOIN (FROM results WHERE thread_id BETWEEN $first AND $last) r USING (thread_id, call)
ORDER BY thread_id, call
