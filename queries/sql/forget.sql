-- What belongs to these sessions, or is older than this time?
-- A row with no time is as old as its file. Files and cursors stay, so that a sync does not read them again.
CREATE OR REPLACE TEMP TABLE aged AS
SELECT thread_id, file_id, coalesce(last_time, make_timestamp(modified_ns // 1000)) AS last_seen,
       list_contains($sessions::VARCHAR[], session_id) OR coalesce(last_seen < $before::TIMESTAMP, false) AS whole
FROM threads JOIN files USING (file_id);

DELETE FROM turns USING aged a WHERE turns.thread_id = a.thread_id AND (whole OR time < $before::TIMESTAMP);
DELETE FROM results USING calls c
WHERE results.thread_id = c.thread_id AND results.call = c.call AND (c.thread_id, c.turn) NOT IN (SELECT (thread_id, turn) FROM turns);
DELETE FROM calls WHERE (thread_id, turn) NOT IN (SELECT (thread_id, turn) FROM turns);
DELETE FROM results WHERE thread_id IN (SELECT thread_id FROM aged WHERE whole);
DELETE FROM errors WHERE (thread_id, call) NOT IN (SELECT (thread_id, call) FROM results) OR time < $before::TIMESTAMP;
DELETE FROM events USING aged a WHERE events.thread_id = a.thread_id AND (whole OR time < $before::TIMESTAMP);
DELETE FROM hook_runs USING aged a WHERE hook_runs.thread_id = a.thread_id AND (whole OR time < $before::TIMESTAMP);
DELETE FROM damage WHERE thread_id IN (SELECT thread_id FROM aged WHERE whole);
DELETE FROM threads WHERE thread_id IN (SELECT thread_id FROM aged WHERE whole);
UPDATE threads SET first_time = $before::TIMESTAMP WHERE first_time < $before::TIMESTAMP;
UPDATE files SET incomplete = false, state = json_merge_patch(state, '{"run": null, "sidechain": null}')
WHERE file_id IN (SELECT file_id FROM aged GROUP BY file_id HAVING bool_and(whole));
DELETE FROM audit_rows WHERE list_contains($sessions::VARCHAR[], session_id) OR time < $before::TIMESTAMP;

INSERT INTO forgotten (session_id, before) SELECT unnest($sessions::VARCHAR[]), NULL;
INSERT INTO forgotten (session_id, before) SELECT '', $before::TIMESTAMP WHERE $before::TIMESTAMP IS NOT NULL
