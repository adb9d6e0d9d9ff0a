-- Which CLI versions, models and unknown record types are in scope, oldest first?
WITH seen AS (SELECT DISTINCT message_id, time, model, cli_version FROM turns JOIN scope USING (thread_id))
SELECT 'cli_version', cli_version, count(*), min(time) FROM seen WHERE cli_version <> '' GROUP BY ALL
UNION ALL
SELECT 'model', model, count(*), min(time) FROM seen WHERE model <> '' GROUP BY ALL
UNION ALL
SELECT 'record_type', entry.key, sum(entry.value)::BIGINT, NULL
FROM (SELECT unnest(map_entries((state -> 'unknown')::MAP(VARCHAR, BIGINT))) AS entry
      FROM files WHERE file_id IN (SELECT file_id FROM scope))
GROUP BY ALL
ORDER BY 1, 4, 2
