-- Which turns do these spans cover?
CREATE OR REPLACE TEMP TABLE wanted AS
SELECT DISTINCT thread_id, unnest(generate_series(first, last))::INTEGER AS turn
FROM (SELECT unnest($threads::BIGINT[]) AS thread_id, unnest($firsts::BIGINT[]) AS first, unnest($lasts::BIGINT[]) AS last)
