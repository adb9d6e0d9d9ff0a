-- How many turns and calls are in scope, counting copies once?
WITH seen AS (
    SELECT hash(message_id) AS message, max(calls) AS calls, bool_or(rank = 1) AS latest
    FROM turns JOIN scope USING (thread_id)
    GROUP BY message
)
SELECT count(*),
       sum(calls)::BIGINT,
       count(*) FILTER (latest),
       (SELECT count(*) FROM (SELECT path FROM listed GROUP BY path HAVING max(format) = '' AND max(size) > 0))
FROM seen
