-- Which calls in scope went to an MCP server that had not started, in sessions where no call to it ever worked?
WITH told AS (
    SELECT session_id, 'mcp__' || regexp_replace(ref, '[^a-zA-Z0-9_-]', '_', 'g') || '__' AS prefix, true AS sure
    FROM events JOIN scope USING (thread_id)
    WHERE kind = 'server_failed'
    UNION ALL
    -- Only a stream lists the servers. A native transcript shows no more than that a tool was missing.
    SELECT session_id, regexp_extract(tool, '^mcp__.+?__'), false
    FROM errors JOIN scope USING (thread_id)
    WHERE starts_with(text, '<tool_use_error>Error: No such tool available: mcp__')
      AND session_id NOT IN (SELECT session_id FROM scope WHERE file_id IN (SELECT file_id FROM listed WHERE format = 'stream'))
),
dead AS MATERIALIZED (SELECT DISTINCT * FROM told WHERE prefix <> ''),
tried AS (
    SELECT c.thread_id, c.call, c.line, c.time, c.tool_use_id, c.tool, c.input_hash, session_id, sure,
           bool_or(r.is_error IS false) OVER (PARTITION BY session_id, prefix) AS worked
    FROM calls c
    JOIN scope USING (thread_id)
    JOIN dead USING (session_id)
    LEFT JOIN results r USING (thread_id, call)
    WHERE starts_with(c.tool, prefix)
)
SELECT * EXCLUDE (worked) FROM tried WHERE NOT worked ORDER BY time, line, tool_use_id
