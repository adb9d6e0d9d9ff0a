-- How many turns, calls and tokens has each model in scope at each of its rates, counting copies once?
WITH mine AS NOT MATERIALIZED (
    SELECT hash(message_id, context) AS id, model, calls, rank = 1 AS latest, input_tokens AS input, cache_write_5m_tokens AS write_5m,
           cache_write_1h_tokens AS write_1h, cache_read_tokens AS read, output_tokens AS output,
           fast, region, web_searches
    FROM turns JOIN scope USING (thread_id)
),
-- Few turns have copies, and only those need to be merged.
copied AS MATERIALIZED (SELECT id FROM mine GROUP BY id HAVING count(*) > 1),
seen AS (
    SELECT * EXCLUDE (id), 1 AS turns FROM mine ANTI JOIN copied USING (id)
    UNION ALL BY NAME
    SELECT max(COLUMNS(* EXCLUDE (id))), 1 AS turns FROM mine SEMI JOIN copied USING (id) GROUP BY id
    UNION ALL BY NAME
    -- An advisor's tokens go to its own model, and are no turn.
    SELECT max(advisor_model) AS model, true AS advisor, 0 AS turns, max(region) AS region, max(advisor_input_tokens) AS input,
           max(advisor_cache_write_5m_tokens) AS write_5m, max(advisor_cache_write_1h_tokens) AS write_1h,
           max(advisor_cache_read_tokens) AS read, max(advisor_output_tokens) AS output
    FROM turns JOIN scope USING (thread_id)
    WHERE advisor_model IS NOT NULL
    GROUP BY message_id, context
    UNION ALL BY NAME
    -- A stream has most of its output tokens only in its last line.
    SELECT any_value(ref) AS model, 0 AS turns, max(amount) AS output, max(fast) AS fast, max(region) AS region
    FROM events JOIN scope USING (thread_id)
    LEFT JOIN (SELECT thread_id, turn, fast, region FROM turns WHERE fast OR region IS NOT NULL) USING (thread_id, turn)
    WHERE kind = 'run_end' AND NOT redundant
    GROUP BY session_id, record
)
SELECT model, greatest(input, write_5m, write_1h, read, output, 0) > 0 AS known, advisor, fast, region, sum(web_searches)::BIGINT AS web_searches,
       sum(turns)::BIGINT AS turns, sum(calls)::BIGINT AS calls, count(*) FILTER (latest) AS latest,
       sum(input)::BIGINT AS input_tokens, sum(write_5m)::BIGINT AS cache_write_5m_tokens, sum(write_1h)::BIGINT AS cache_write_1h_tokens,
       sum(read)::BIGINT AS cache_read_tokens, sum(output)::BIGINT AS output_tokens
FROM seen
GROUP BY ALL
ORDER BY ALL
