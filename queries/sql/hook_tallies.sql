-- How did each hook's runs go in the period? Several records, and several files, can tell of one run.
WITH told AS (
    FROM hook_runs
    UNION ALL BY NAME
    -- The first extractor kept only the failures before a call.
    SELECT thread_id, (hash(record, ref) // 2)::BIGINT AS run, time, 'PreToolUse' AS event, coalesce(ref, '') AS command, detail AS message,
           if(detail = 'timed out', 'timed_out', 'failed') AS outcome, if(detail = 'timed out', NULL, amount) AS exit_code
    FROM events WHERE kind = 'hook_failure' AND thread_id >> 24 IN (SELECT file_id FROM listed WHERE extractor = 1)
),
mine AS MATERIALIZED (
    SELECT run, line, time, event, command, outcome, exit_code, duration_ms, timeout_ms, message, flaw
    FROM told JOIN scope USING (thread_id), period
    WHERE NOT redundant AND coalesce(time >= since AND time < until, true)
      -- Added context is no run, and an asynchronous hook that succeeds has neither a name nor a duration.
      AND outcome <> 'injected' AND NOT coalesce(async AND outcome = 'success', false)
),
-- Few do, and only those need to be merged.
retold AS (SELECT run FROM mine GROUP BY run HAVING count(*) > 1),
runs AS (
    FROM mine ANTI JOIN retold USING (run)
    UNION ALL BY NAME
    SELECT min(time) AS time, min(event) AS event,
           -- Only the last record, a summary, knows that a hook is a prompt.
           arg_max(command, (line, command)) AS command, max(flaw) AS flaw,
           coalesce(min(outcome) FILTER (outcome NOT IN ('started', 'success')), max(outcome)) AS outcome,
           max(exit_code) AS exit_code, max(duration_ms) AS duration_ms, max(timeout_ms) AS timeout_ms, max(message) AS message
    FROM mine SEMI JOIN retold USING (run)
    GROUP BY run
)
SELECT event, command, outcome, exit_code, message, flaw, count(*) AS runs, count(duration_ms) AS timed,
       sum(duration_ms)::BIGINT AS duration_ms, max(duration_ms) AS slowest_ms, max(timeout_ms) AS timeout_ms,
       min(time) AS first_time, max(time) AS last_time
FROM runs
GROUP BY ALL
ORDER BY last_time, event, command, outcome, exit_code, message, flaw
