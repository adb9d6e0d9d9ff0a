-- How often did each hook object, and what did the turns after that use?
WITH raised AS MATERIALIZED (
    SELECT thread_id, run, min(turn) AS turn, min(line) AS line, min(time) AS time, min(event) AS event,
           arg_max(command, (line, command)) AS command, ends_with(min(event), 'Stop') AS at_stop
    FROM hook_runs JOIN scope USING (thread_id), period
    WHERE run IN (SELECT run FROM hook_runs WHERE outcome = 'objected')
      AND NOT redundant AND coalesce(time >= since AND time < until, true)
    GROUP BY thread_id, run
    HAVING NOT bool_or(outcome = 'failed')
),
their_turns AS MATERIALIZED (
    SELECT * EXCLUDE (line, cli_version, branch, size, follows, message_id, context), hash(message_id, context) AS id
    FROM turns WHERE thread_id IN (SELECT thread_id FROM raised)
),
their_events AS MATERIALIZED (
    SELECT thread_id, turn, line, kind, amount, ref, detail FROM events
    WHERE thread_id IN (SELECT thread_id FROM raised)
      AND (kind IN ('interrupt', 'run_end') OR kind = 'prompt' AND coalesce(source <> 'nobody', detail IS DISTINCT FROM 'not_typed'))
),
stops AS (
    SELECT thread_id, turn FROM their_turns WHERE calls = 0 AND coalesce(stop_reason NOT IN ('max_tokens', 'pause_turn'), true)
    UNION SELECT thread_id, turn FROM raised WHERE at_stop
),
spans AS MATERIALIZED (
    SELECT r.*, p.turn AS spoke_after,
           if(at_stop, least(s.turn, p.turn, 2147483647), least(r.turn + 1, if(p.detail = 'queued', NULL, p.turn))) AS last
    FROM raised r
    ASOF LEFT JOIN stops s ON s.thread_id = r.thread_id AND s.turn > r.turn
    ASOF LEFT JOIN (FROM their_events WHERE kind <> 'run_end') p ON p.thread_id = r.thread_id AND p.line > r.line
),
-- An objection is a repeat if it answers the very stop that the hook's last one led to.
marked AS (
    SELECT *, coalesce(at_stop AND turn = lag(last) OVER w AND coalesce(turn <= lag(spoke_after) OVER w, true), false) AS repeat
    FROM spans WINDOW w AS (PARTITION BY thread_id, event, command ORDER BY line, run)
),
rows AS (
    SELECT *, count(*) FILTER (NOT repeat) OVER (PARTITION BY thread_id, event, command ORDER BY line, run) AS row FROM marked
),
objections AS (
    SELECT min(event) AS event, min(command) AS command, min(time) AS time, bool_or(repeat) AS repeat, max(in_a_row) AS in_a_row
    FROM (SELECT *, count(*) OVER (PARTITION BY thread_id, event, command, row) AS in_a_row FROM rows)
    GROUP BY run
),
-- A stream has most of its output tokens only in its last line, so each turn gets an even share.
unseen AS (
    SELECT thread_id, model, any_value(amount) // count(*) AS share
    FROM their_turns
    JOIN (SELECT thread_id, ref AS model, sum(amount) AS amount FROM their_events WHERE kind = 'run_end' GROUP BY ALL) USING (thread_id, model)
    GROUP BY thread_id, model
),
covered AS (
    SELECT thread_id, event, command, time, repeat, unnest(range(turn + 1, least(last, last_turn) + 1)) AS turn
    FROM marked JOIN (SELECT thread_id, last_turn FROM threads) USING (thread_id)
),
-- A hook is charged with a turn once, however many copies have it and however many objections led to it.
charged AS (
    SELECT c.event, c.command, min(c.time) AS time, bool_or(c.repeat) AS repeat, bool_or(share > 0) AS estimated,
           max(if(t.time IS NULL OR c.time IS NULL, NULL, greatest(0, epoch_ms(t.time) - epoch_ms(greatest(c.time, before.time))))) AS ms,
           max(t.model) AS model, max(t.fast) AS fast, max(t.region) AS region, max(t.advisor_model) AS advisor_model,
           max(t.web_searches) AS web_searches, max(t.output_tokens + coalesce(share, 0)) AS output_tokens,
           max(COLUMNS('^(input|cache|advisor)_.*tokens$'))
    FROM covered c
    JOIN their_turns t USING (thread_id, turn)
    LEFT JOIN (SELECT thread_id, turn + 1 AS turn, time FROM their_turns) before USING (thread_id, turn)
    LEFT JOIN unseen USING (thread_id, model)
    GROUP BY c.event, c.command, t.id
)
SELECT event, command, repeat, {when}, count(*) AS objections, max(in_a_row) AS in_a_row
FROM objections GROUP BY ALL
UNION ALL BY NAME
SELECT event, command, repeat, {when}, estimated, model, fast, region, advisor_model,
       count(*) AS turns, sum(ms)::BIGINT AS ms, sum(COLUMNS('_tokens$|^web_searches$'))::BIGINT
FROM charged GROUP BY event, command, repeat, day, late, estimated, model, fast, region, advisor_model, ms IS NULL, input_tokens + cache_read_tokens > 0
ORDER BY ALL
