-- What are these calls, and what came back?
WITH made AS MATERIALIZED (
    FROM calls SEMI JOIN (SELECT unnest($threads::BIGINT[]) AS thread_id, unnest($calls::BIGINT[]) AS call) USING (thread_id, call)
)
FROM ({exchanges})
