-- Which copies of imported files, stored or staged, are only the start of another copy?
-- An origin and a path prove nothing, since every job of a CI can write run.jsonl into ci.duckdb. So the facts are compared.

-- An earlier release did not record this when it imported a file.
UPDATE store.files f
SET rewritten = EXISTS (FROM store.files newer WHERE (newer.origin, newer.path) = (f.origin, f.path) AND newer.generation > f.generation)
WHERE origin IS NOT NULL AND rewritten IS NULL;

CREATE OR REPLACE TEMP TABLE outgrown AS
WITH copies AS MATERIALIZED (
    SELECT *, hash(origin, path, generation) AS name
    FROM (FROM store.files SEMI JOIN staged.files USING (origin, path, generation) UNION ALL FROM staged.files)
    QUALIFY count(*) OVER (PARTITION BY origin, path, generation) > 1
),
copied_threads AS MATERIALIZED (FROM (FROM store.threads UNION ALL FROM staged.threads) SEMI JOIN copies USING (file_id)),
copied_damage AS (FROM (FROM store.damage UNION ALL FROM staged.damage) SEMI JOIN copies USING (file_id)),
-- These columns do not change when a file grows, or when a later extractor reads it again.
thread_facts AS (
    SELECT thread_id, hash('thread') AS fact FROM copied_threads
    UNION ALL SELECT thread_id, hash('turn', line, message_id, context) FROM (FROM store.turns UNION ALL FROM staged.turns)
    UNION ALL SELECT thread_id, hash('call', line, tool_use_id, tool, input_hash) FROM (FROM store.calls UNION ALL FROM staged.calls)
    UNION ALL SELECT thread_id, hash('result', line, call, size, is_error) FROM (FROM store.results UNION ALL FROM staged.results)
    UNION ALL SELECT thread_id, hash('error', line, call, text, denial_kind) FROM (FROM store.errors UNION ALL FROM staged.errors)
    UNION ALL SELECT thread_id, hash('event', line, kind) FROM (FROM store.events UNION ALL FROM staged.events)
    UNION ALL SELECT thread_id, hash('hook', line, run, exit_code) FROM (FROM store.hook_runs UNION ALL FROM staged.hook_runs)
),
facts AS MATERIALIZED (
    SELECT DISTINCT file_id, hash(name, fact) AS fact
    FROM copies JOIN (
        SELECT file_id, hash(session_id, agent_id, fact) AS fact FROM thread_facts JOIN copied_threads USING (thread_id)
        UNION ALL
        SELECT file_id, hash(line, message) FROM copied_damage
        UNION ALL
        -- A file with no thread could be of any run. If a part of it was not read, only the very same file stands for it.
        SELECT file_id, if(incomplete OR file_id IN (SELECT file_id FROM copied_damage), hash(size, modified_ns), 0)
        FROM copies ANTI JOIN copied_threads USING (file_id)
    ) USING (file_id)
),
-- Of two copies with the same facts the later one stays, or else the one that was here first.
ranked AS (
    SELECT file_id, name, cursor_offset, extractor, crc, facts,
           (cursor_offset, extractor, facts, rewritten, size, modified_ns, -file_id) AS rank
    FROM copies JOIN (SELECT file_id, count(*) AS facts FROM facts GROUP BY file_id) USING (file_id)
),
shared AS (
    SELECT a.file_id AS short_id, b.file_id AS long_id, count(*) AS facts
    FROM facts a JOIN facts b ON a.fact = b.fact AND a.file_id <> b.file_id
    GROUP BY ALL
)
SELECT DISTINCT short.file_id
FROM shared JOIN ranked short ON short.file_id = short_id JOIN ranked long ON long.file_id = long_id
WHERE short.name = long.name AND shared.facts = short.facts
  AND short.rank < long.rank AND short.extractor <= long.extractor
  AND (short.cursor_offset < long.cursor_offset OR short.extractor < long.extractor OR short.crc = long.crc)
