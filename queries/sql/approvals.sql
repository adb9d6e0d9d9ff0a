-- Which calls did a person or an SDK host approve, and how long did each wait for that?
WITH recorded AS (
    SELECT thread_id, call, turn, c.time, tool_use_id, input_hash, tool, cwd, path, command, args, mode,
           started, r.time AS answered, approval_reason, false AS guessed
    FROM calls c JOIN results r USING (thread_id, call)
    -- In a headless run a rule in the user's own settings also gives user_permanent, but with a reason.
    WHERE approval_source IN ('user_temporary', 'user_permanent') AND (approval_source = 'user_temporary' OR approval_reason IS NULL)
      AND NOT list_contains($dialogue::VARCHAR[], tool)
),
-- An older CLI does not say who approved. A file tool takes no time of its own, so a slow one has waited.
guessed AS (
    SELECT thread_id, call, turn, c.time, tool_use_id, input_hash, tool, cwd, path, mode, started, r.time AS answered, true AS guessed
    FROM calls c JOIN results r USING (thread_id, call)
    WHERE list_contains($writers::VARCHAR[], tool) AND coalesce(mode NOT IN ('auto', 'bypassPermissions', 'dontAsk'), true)
      AND approval_source IS NULL AND NOT is_error AND epoch_ms(r.time) - epoch_ms(c.time) > $slow_ms::BIGINT
),
asked AS MATERIALIZED (
    SELECT a.*, session_id, project
    FROM (FROM recorded UNION ALL BY NAME FROM guessed) a JOIN scope USING (thread_id), period
    WHERE NOT redundant AND coalesce(time >= since AND time < until, true)
),
-- The calls of one response run in turn, so nobody is asked about one until those before it have ended.
queued AS (
    SELECT a.thread_id, a.call, max(r.time) AS free
    FROM asked a
    JOIN calls c ON c.thread_id = a.thread_id AND c.turn = a.turn AND c.call < a.call
    JOIN results r ON r.thread_id = c.thread_id AND r.call = c.call AND r.time <= coalesce(a.started, a.answered)
    GROUP BY ALL
),
hooked AS (
    SELECT thread_id, call, max(duration_ms) FILTER (event = 'PreToolUse') AS before_ms,
           max(duration_ms) FILTER (event = 'PostToolUse') AS after_ms
    FROM hook_runs SEMI JOIN asked USING (thread_id, call)
    WHERE duration_ms > 0 AND async IS NOT true
    GROUP BY ALL
),
-- A subagent's own file has no mode, so it gets that of the session's latest call which started one.
spawns AS (
    SELECT session_id, time, mode FROM calls JOIN scope USING (thread_id)
    WHERE mode IS NOT NULL AND list_contains($spawners::VARCHAR[], tool)
),
waits AS (
    SELECT DISTINCT ON (tool_use_id, input_hash, a.time)
           a.time, project, tool, cwd, path, command, args, coalesce(a.mode, s.mode) AS mode, approval_reason, guessed,
           started IS NULL AS to_result,
           epoch_ms(coalesce(started, answered)) - epoch_ms(if(free > a.time, free, a.time))
               - coalesce(before_ms, 0) - if(started IS NULL, coalesce(after_ms, 0), 0) AS waited_ms
    FROM asked a
    LEFT JOIN queued USING (thread_id, call)
    LEFT JOIN hooked USING (thread_id, call)
    ASOF LEFT JOIN spawns s ON s.session_id = a.session_id AND s.time <= a.time
    ORDER BY guessed, started IS NULL, waited_ms, project
)
SELECT * EXCLUDE (time), {when} FROM waits
WHERE NOT guessed OR waited_ms > $slow_ms::BIGINT AND coalesce(mode NOT IN ('auto', 'bypassPermissions', 'dontAsk'), true)
