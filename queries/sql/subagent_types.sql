-- Of which type is each subagent in scope whose parent's call is there?
WITH spawns AS (
    SELECT session_id, tool_use_id, agent_id, args ->> 'subagent_type' AS type
    FROM (FROM calls WHERE tool IN ('Agent', 'Task') AND json_valid(args)) JOIN scope USING (thread_id)
    LEFT JOIN (SELECT thread_id, call, agent_id FROM results WHERE agent_id IS NOT NULL) USING (thread_id, call)
)
SELECT t.thread_id, min(type) AS agent_type
FROM threads t JOIN spawns s ON t.session_id = s.session_id AND (t.spawn_id = s.tool_use_id OR t.agent_id = s.agent_id)
WHERE t.thread_id IN (SELECT thread_id FROM scope)
GROUP BY t.thread_id
