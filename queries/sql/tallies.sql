-- Which CLI versions, models and unknown record types are in scope, oldest first?
WITH seen AS (SELECT DISTINCT message_id, time, model, cli_version FROM turns JOIN scope USING (thread_id))
SELECT kind, name, count FROM (
SELECT 'cli_version' AS kind, cli_version AS name, count(*) AS count, min(time) AS first FROM seen WHERE cli_version <> '' GROUP BY ALL
UNION ALL
SELECT 'model', model, count(*), min(time) FROM seen WHERE model <> '' GROUP BY ALL
UNION ALL
SELECT 'record_type', entry.key, sum(entry.value)::BIGINT, NULL
FROM (SELECT unnest(map_entries((state -> 'unknown')::MAP(VARCHAR, BIGINT))) AS entry
      FROM files WHERE file_id IN (SELECT file_id FROM scope))
GROUP BY ALL
) ORDER BY kind, first, name
