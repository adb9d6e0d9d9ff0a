-- Which threads of the listed files does this report cover, and which period?
CREATE OR REPLACE TABLE memory.scope AS
WITH sessions AS (
    SELECT session_id,
           -- The main thread knows where the session started. A worktree belongs to its project.
           regexp_replace(coalesce(arg_min(project, (agent_id <> '', first_time, project)) FILTER (project <> ''), ''),
                          '[/\\]\.claude[/\\]worktrees[/\\].*', '') AS project,
           min(project) FILTER (agent_id = '') AS folder,
           -- Streams of 2.0.77 have no times, so their files' have to do.
           coalesce(min(first_time), make_timestamp(min(modified_ns) // 1000)) AS first_seen,
           coalesce(max(last_time), make_timestamp(max(modified_ns) // 1000)) AS last_seen,
           max(thread_id % 16777216) AS place_in_file,
           -- 2.0.77 warms up subagents under session ids that nothing else uses.
           bool_or(agent_id = '' OR last_call > 0) AS real,
           bool_or(format = 'native') AS has_native
    FROM threads JOIN listed USING (file_id)
    GROUP BY session_id
),
ranked AS (
    SELECT session_id, project, has_native,
           real::INTEGER * row_number() OVER (ORDER BY real DESC, last_seen DESC, place_in_file DESC, session_id) AS rank
    FROM sessions
    WHERE ($every_session OR list_contains($sessions::VARCHAR[], session_id))
      AND (len($projects::VARCHAR[]) = 0 OR list_has_any($projects::VARCHAR[], [project, parse_filename(project), folder, parse_filename(folder)]))
      AND coalesce(last_seen >= $since::TIMESTAMP, true)
      AND coalesce(first_seen < $until::TIMESTAMP, true)
)
-- Where a session has both, its native file says all that its stream does about hooks and tokens.
SELECT thread_id, file_id, session_id, ranked.project, rank, format = 'stream' AND has_native AS redundant
FROM threads JOIN ranked USING (session_id) JOIN listed USING (file_id)
WHERE $last = 0 OR rank BETWEEN 1 AND $last;

CREATE OR REPLACE TABLE memory.period AS SELECT coalesce($since::TIMESTAMP, '-infinity') AS since, coalesce($until::TIMESTAMP, 'infinity') AS until
