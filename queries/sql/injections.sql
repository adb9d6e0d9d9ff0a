-- How much context did each hook add, and at which rates did later turns write it to the cache and read it?
WITH added AS MATERIALIZED (
    SELECT thread_id, run, min(turn) AS turn, min(line) AS line, min(time) AS time, min(event) AS event, max(command) AS command,
           max(injected) AS size
    FROM hook_runs JOIN scope USING (thread_id), period
    WHERE injected > 0 AND NOT redundant AND coalesce(time >= since AND time < until, true)
    GROUP BY thread_id, run
),
their_turns AS MATERIALIZED (
    SELECT thread_id, turn, follows, hash(message_id, context) AS id, if(context > 0, model, '') AS model, fast, region,
           cache_write_1h_tokens > cache_write_5m_tokens AS for_an_hour
    FROM turns WHERE thread_id IN (SELECT thread_id FROM added)
),
-- The text stays until a compaction, or until a rewind to before it.
rewinds AS (
    SELECT a.thread_id, run, min(t.turn) - 1 AS last
    FROM added a JOIN (FROM their_turns WHERE follows < turn - 1) t ON t.thread_id = a.thread_id AND t.turn > a.turn + 1 AND follows <= a.turn
    GROUP BY ALL
),
kept AS MATERIALIZED (
    SELECT a.*, least(c.turn, rewinds.last, 2147483647) AS last
    FROM added a
    LEFT JOIN rewinds USING (thread_id, run)
    ASOF LEFT JOIN (SELECT thread_id, turn, line FROM events WHERE kind = 'compaction') c ON c.thread_id = a.thread_id AND c.line > a.line
),
-- A stretch is turns in a row at one rate. A turn that forks share is in a stretch of only one of them.
stretches AS (
    SELECT thread_id, model, fast, region, min(turn) AS first, max(turn) AS last
    FROM (
        SELECT *, turn - row_number() OVER (PARTITION BY thread_id, model, fast, region ORDER BY turn) AS stretch
        FROM their_turns t
        ANTI JOIN (SELECT id, min(thread_id) AS owner FROM their_turns GROUP BY id HAVING count(*) > 1) copied
            ON copied.id = t.id AND owner <> thread_id
    )
    GROUP BY thread_id, model, fast, region, stretch
),
uses AS (
    SELECT min(event) AS event, max(command) AS command, min(time) AS time, 1 AS injections, max(size) AS size,
           max(model) AS model, max(fast) AS fast, max(region) AS region,
           max(size) FILTER (NOT for_an_hour) AS written_5m, max(size) FILTER (for_an_hour) AS written_1h
    FROM kept k LEFT JOIN their_turns t ON t.thread_id = k.thread_id AND t.turn = if(k.turn < k.last, k.turn + 1, NULL)
    GROUP BY run
    UNION ALL BY NAME
    SELECT event, command, time, model, fast, region, size::BIGINT * (least(k.last, s.last) - greatest(k.turn + 2, s.first) + 1) AS read
    FROM kept k JOIN stretches s USING (thread_id)
    WHERE least(k.last, s.last) >= greatest(k.turn + 2, s.first)
)
SELECT event, command, {when}, model, fast, region, sum(COLUMNS('^(injections|size|written_..|read)$'))::BIGINT
FROM uses
GROUP BY ALL
ORDER BY ALL
