-- How many turns, calls and tokens has each model in scope, counting copies once?
WITH seen AS (
    SELECT any_value(model) AS model, max(calls) AS calls, bool_or(rank = 1) AS latest, 1 AS turns,
           max(input_tokens) AS input, max(cache_write_5m_tokens) AS write_5m, max(cache_write_1h_tokens) AS write_1h,
           max(cache_read_tokens) AS read, max(output_tokens) AS output
    FROM turns JOIN scope USING (thread_id)
    GROUP BY hash(message_id, context)
    UNION ALL BY NAME
    -- A stream has most of its output tokens only in its last line.
    SELECT any_value(ref) AS model, 0 AS turns, max(amount) AS output
    FROM events JOIN scope USING (thread_id)
    WHERE kind = 'run_end' AND NOT redundant
    GROUP BY session_id, record
)
SELECT model, greatest(input, write_5m, write_1h, read, output, 0) > 0 AS known,
       sum(turns)::BIGINT AS turns, sum(calls)::BIGINT AS calls, count(*) FILTER (latest) AS latest,
       sum(input)::BIGINT AS input_tokens, sum(write_5m)::BIGINT AS cache_write_5m_tokens, sum(write_1h)::BIGINT AS cache_write_1h_tokens,
       sum(read)::BIGINT AS cache_read_tokens, sum(output)::BIGINT AS output_tokens
FROM seen
GROUP BY ALL
ORDER BY ALL
