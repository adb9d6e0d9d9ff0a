-- Which rows do the admitted threads bring? What was forgotten is never written, since deleted rows linger.
INSERT INTO store.files BY NAME
SELECT f.* REPLACE (new_id AS file_id, i.origin AS origin, json_merge_patch(state, '{"run": null, "sidechain": null}') AS state,
                    incomplete AND (new_id IN (SELECT new_id FROM admitted) OR f.file_id NOT IN (SELECT file_id FROM their_threads)) AS incomplete)
FROM their_files f JOIN incoming i ON f.file_id = i.file_id;

INSERT INTO store.threads BY NAME
SELECT t.* REPLACE (new AS thread_id, new_id AS file_id, if(first_time < cutoff, cutoff, first_time) AS first_time)
FROM their_threads t JOIN admitted ON thread_id = old;

INSERT INTO store.turns BY NAME SELECT t.* REPLACE (new AS thread_id) FROM their_turns t JOIN admitted ON thread_id = old WHERE coalesce(time >= cutoff, true);
INSERT INTO store.calls BY NAME SELECT t.* REPLACE (new AS thread_id) FROM their_calls t JOIN admitted ON thread_id = old WHERE coalesce(time >= cutoff, true);
INSERT INTO store.events BY NAME SELECT t.* REPLACE (new AS thread_id) FROM their_events t JOIN admitted ON thread_id = old WHERE coalesce(time >= cutoff, true);
INSERT INTO store.hook_runs BY NAME SELECT t.* REPLACE (new AS thread_id) FROM their_hook_runs t JOIN admitted ON thread_id = old WHERE coalesce(time >= cutoff, true);

CREATE OR REPLACE TEMP TABLE too_old AS SELECT thread_id, call FROM their_calls JOIN admitted ON thread_id = old WHERE time < cutoff;
INSERT INTO store.results BY NAME
SELECT t.* REPLACE (new AS thread_id) FROM their_results t JOIN admitted ON thread_id = old ANTI JOIN too_old USING (thread_id, call);
INSERT INTO store.errors BY NAME
SELECT t.* REPLACE (new AS thread_id) FROM their_errors t JOIN admitted ON thread_id = old ANTI JOIN too_old USING (thread_id, call)
WHERE coalesce(time >= cutoff, true);

INSERT INTO store.damage BY NAME
SELECT d.* REPLACE ((new_id << 24) + thread_id % 16777216 AS thread_id, new_id AS file_id) FROM their_damage d JOIN incoming USING (file_id)
WHERE thread_id IN (SELECT old FROM admitted) OR thread_id NOT IN (SELECT thread_id FROM their_threads);

INSERT INTO store.audit_rows BY NAME FROM their_audit_rows r
WHERE NOT EXISTS (FROM store.forgotten f WHERE f.origin IS NULL AND (r.time < f.before OR f.session_id <> '' AND f.session_id = r.session_id));
INSERT INTO store.audit_logs BY NAME
SELECT * REPLACE ($origin::VARCHAR || ':' || path AS path) FROM their_audit_logs WHERE $origin::VARCHAR || ':' || path NOT IN (SELECT path FROM store.audit_logs)
