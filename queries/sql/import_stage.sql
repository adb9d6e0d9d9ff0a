-- Under which ids and origins do the files of another store come in? Its other rows follow by new_ids.
CREATE OR REPLACE TEMP TABLE new_ids AS
WITH taken AS (SELECT greatest((SELECT max(file_id) FROM store.files), (SELECT max(file_id) FROM staged.files), 0) AS last_id)
SELECT file_id, last_id + row_number() OVER (ORDER BY file_id) AS new_id, (new_id - file_id) * 16777216 AS thread_shift
FROM their_files, taken;

-- Stores that share an origin count their generations apart, so only this one can tell which are its latest.
INSERT INTO staged.files BY NAME
SELECT f.* REPLACE (
    new_id AS file_id,
    coalesce(origin, $origin::VARCHAR) AS origin,
    coalesce(rewritten, generation < max(generation) OVER (PARTITION BY origin, path)) AS rewritten,
    json_merge_patch(state, '{"run": null, "sidechain": null}') AS state
)
FROM their_files f JOIN new_ids USING (file_id);

INSERT INTO staged.threads BY NAME
SELECT t.* REPLACE (thread_id + thread_shift AS thread_id, new_id AS file_id) FROM their_threads t JOIN new_ids USING (file_id);
INSERT INTO staged.damage BY NAME
SELECT d.* REPLACE (thread_id + thread_shift AS thread_id, new_id AS file_id) FROM their_damage d JOIN new_ids USING (file_id);

-- What a store has forgotten holds for its own history here, and a session also for all that it had imported.
-- Schema 1 could record a time that is still to come, which would keep every later session out.
INSERT INTO staged.forgotten BY NAME
SELECT session_id, before, coalesce(origin, $origin::VARCHAR) AS origin
FROM their_forgotten WHERE before IS NULL OR epoch_us(before) <= epoch_us(now())
UNION
SELECT session_id, before, files.origin
FROM their_forgotten f, (SELECT DISTINCT origin FROM their_files WHERE origin IS NOT NULL) files
WHERE f.origin IS NULL AND session_id <> '';

INSERT INTO staged.audit_rows BY NAME FROM their_audit_rows;
INSERT INTO staged.audit_logs BY NAME SELECT * REPLACE ($origin::VARCHAR || ':' || path AS path) FROM their_audit_logs
