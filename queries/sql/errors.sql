-- Which calls in scope came back as errors? The policy decides which of those are blocks.
WITH failed AS MATERIALIZED (
    SELECT thread_id, call, turn, line, time, orphan_id FROM results
    WHERE is_error AND thread_id IN (SELECT thread_id FROM scope)
),
called AS MATERIALIZED (SELECT thread_id, call, turn, tool_use_id, tool FROM calls SEMI JOIN failed USING (thread_id, call)),
spoken AS (SELECT thread_id, turn, message_id, cli_version FROM turns SEMI JOIN called USING (thread_id, turn)),
denied AS (SELECT DISTINCT thread_id, call, true AS is_listed FROM events WHERE kind = 'denied')
SELECT f.thread_id, f.call, coalesce(c.turn, f.turn), f.line, f.time, coalesce(c.tool_use_id, f.orphan_id),
       c.tool, t.message_id, t.cli_version, e.* EXCLUDE (thread_id, call), is_listed
FROM errors e
JOIN failed f USING (thread_id, call)
LEFT JOIN called c USING (thread_id, call)
LEFT JOIN denied USING (thread_id, call)
LEFT JOIN spoken t ON t.thread_id = c.thread_id AND t.turn = c.turn
