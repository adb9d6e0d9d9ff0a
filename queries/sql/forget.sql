-- Which rows belong to the sessions in the table forgetting, or are older than its times?
-- An entry with an origin holds for that origin's files alone. Files and cursors stay, so that a sync does not read them again.
CREATE OR REPLACE TEMP TABLE file_cutoffs AS
SELECT file_id, files.origin, make_timestamp(modified_ns // 1000) AS modified,
       (SELECT coalesce(max(before), '-infinity') FROM forgetting f WHERE f.origin IS NULL OR f.origin = files.origin) AS cutoff
FROM files;

-- A thread with no time is as old as its file.
CREATE OR REPLACE TEMP TABLE affected AS
SELECT thread_id, file_id, cutoff,
       coalesce(last_time, modified) < cutoff OR EXISTS (
           FROM forgetting f WHERE f.session_id = t.session_id AND f.session_id <> '' AND (f.origin IS NULL OR f.origin = c.origin)
       ) AS whole
FROM threads t JOIN file_cutoffs c USING (file_id);

-- A file is emptied if it loses all of its threads, or has none and is old.
CREATE OR REPLACE TEMP TABLE emptied AS
SELECT file_id FROM affected GROUP BY file_id HAVING bool_and(whole)
UNION ALL
SELECT file_id FROM file_cutoffs ANTI JOIN affected USING (file_id) WHERE modified < cutoff;

-- A call goes with its turn, and a result with its call. Some calls have no turn, and some results no call.
CREATE OR REPLACE TEMP TABLE old_calls AS
SELECT thread_id, call FROM calls JOIN affected USING (thread_id) LEFT JOIN turns USING (thread_id, turn)
WHERE least(calls.time, turns.time) < cutoff
UNION
SELECT thread_id, call FROM results JOIN affected USING (thread_id) WHERE time < cutoff
UNION
SELECT thread_id, call FROM errors JOIN affected USING (thread_id) WHERE time < cutoff;

DELETE FROM calls USING old_calls old WHERE calls.thread_id = old.thread_id AND calls.call = old.call;
DELETE FROM results USING old_calls old WHERE results.thread_id = old.thread_id AND results.call = old.call;
DELETE FROM errors USING old_calls old WHERE errors.thread_id = old.thread_id AND errors.call = old.call;
DELETE FROM calls WHERE thread_id IN (SELECT thread_id FROM affected WHERE whole);
DELETE FROM results WHERE thread_id IN (SELECT thread_id FROM affected WHERE whole);
DELETE FROM errors WHERE thread_id IN (SELECT thread_id FROM affected WHERE whole);
DELETE FROM turns USING affected a WHERE turns.thread_id = a.thread_id AND (whole OR time < cutoff);
DELETE FROM events USING affected a WHERE events.thread_id = a.thread_id AND (whole OR time < cutoff);
DELETE FROM hook_runs USING affected a WHERE hook_runs.thread_id = a.thread_id AND (whole OR time < cutoff);
DELETE FROM damage WHERE thread_id IN (SELECT thread_id FROM affected WHERE whole) OR file_id IN (FROM emptied);
DELETE FROM threads WHERE thread_id IN (SELECT thread_id FROM affected WHERE whole);
UPDATE threads SET first_time = cutoff FROM affected a WHERE threads.thread_id = a.thread_id AND first_time < cutoff;
UPDATE files SET incomplete = false, state = json_merge_patch(state, '{"run": null, "sidechain": null}') WHERE file_id IN (FROM emptied);

-- Audit rows have no origin. Those of a session that another store forgot go when no thread of it is left.
DELETE FROM audit_rows
WHERE time < (SELECT max(before) FROM forgetting WHERE origin IS NULL)
   OR session_id IN (SELECT session_id FROM forgetting WHERE session_id <> '' AND session_id NOT IN (SELECT session_id FROM threads))
