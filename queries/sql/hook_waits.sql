-- How long did sessions wait for each hook? The hooks of a firing run side by side, so it goes to the slowest.
WITH runs AS (
    -- Several records, and several files, can tell of one run. A gateway's call ids repeat, so the turn is part of a firing.
    SELECT min((thread_id, turn, firing, if(firing IS NULL, (call, if(call = 0, line, 0)), NULL))) AS firing,
           min(event) AS event, min(time) AS time, arg_max(command, (line, command)) AS command, max(duration_ms) AS ms
    FROM hook_runs JOIN scope USING (thread_id), period
    WHERE duration_ms > 0 AND async IS NOT true AND NOT redundant AND coalesce(time >= since AND time < until, true)
    GROUP BY run
),
firings AS (
    SELECT event, max(time) AS time, arg_max(command, (ms, command)) AS command, max(ms, 2) AS slowest
    FROM runs GROUP BY firing, event
)
SELECT event, command, {when},
       count(*) AS firings, sum(slowest[1])::BIGINT AS waited_ms, sum(slowest[1] - coalesce(slowest[2], 0))::BIGINT AS alone_ms
FROM firings
GROUP BY ALL
ORDER BY day, late, event, command
