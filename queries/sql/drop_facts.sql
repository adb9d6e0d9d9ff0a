-- Which rows will reading these files again replace?
CREATE OR REPLACE TEMP TABLE stale AS SELECT thread_id FROM threads WHERE file_id IN (SELECT unnest($files::BIGINT[]));
DELETE FROM turns WHERE thread_id IN (FROM stale);
DELETE FROM calls WHERE thread_id IN (FROM stale);
DELETE FROM results WHERE thread_id IN (FROM stale);
DELETE FROM errors WHERE thread_id IN (FROM stale);
DELETE FROM events WHERE thread_id IN (FROM stale);
DELETE FROM hook_runs WHERE thread_id IN (FROM stale);
DELETE FROM damage WHERE file_id IN (SELECT unnest($files::BIGINT[]))
