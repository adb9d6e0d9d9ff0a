-- Which of another store's files are new here, or have grown? And which of their threads may come in?
-- What a store has forgotten stays out of its own history here, whichever copy of it is imported.
CREATE OR REPLACE TEMP TABLE newly_forgotten AS
SELECT session_id, before, coalesce(origin, $origin::VARCHAR) AS origin FROM their_forgotten
EXCEPT FROM store.forgotten;
INSERT INTO store.forgotten BY NAME FROM newly_forgotten;

CREATE OR REPLACE TEMP TABLE incoming AS
WITH theirs AS (SELECT * REPLACE (coalesce(origin, $origin::VARCHAR) AS origin) FROM their_files)
SELECT t.file_id, t.origin, t.format, t.modified_ns, ours.file_id AS replaces,
       (SELECT coalesce(max(file_id), 0) FROM store.files) + row_number() OVER (ORDER BY t.file_id) AS new_id
FROM theirs t LEFT JOIN store.files ours USING (origin, path, generation, head_crc)
WHERE ours.file_id IS NULL OR (t.cursor_offset, t.extractor) > (ours.cursor_offset, ours.extractor)
   OR t.cursor_offset = ours.cursor_offset AND t.origin IN (SELECT origin FROM newly_forgotten);

CREATE OR REPLACE TEMP TABLE admitted AS
SELECT thread_id AS old, (new_id << 24) + thread_id % 16777216 AS new, new_id,
       (SELECT coalesce(max(before), '-infinity') FROM store.forgotten f WHERE f.origin IS NULL OR f.origin = i.origin) AS cutoff
FROM their_threads t JOIN incoming i USING (file_id)
WHERE coalesce(last_time, make_timestamp(modified_ns // 1000)) >= cutoff
  AND NOT EXISTS (FROM store.forgotten f WHERE f.session_id = t.session_id AND (f.origin IS NULL OR f.origin = i.origin))
