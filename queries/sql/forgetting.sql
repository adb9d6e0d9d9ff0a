-- What is the user about to forget, and what must be noted of it before it is gone?
CREATE OR REPLACE TEMP TABLE forgetting AS
SELECT unnest($sessions::VARCHAR[]) AS session_id, NULL::TIMESTAMP AS before, NULL::VARCHAR AS origin
UNION
SELECT '', $before::TIMESTAMP, NULL WHERE $before::TIMESTAMP IS NOT NULL;

INSERT INTO forgotten FROM forgetting EXCEPT FROM forgotten;

CREATE OR REPLACE TEMP TABLE turns_before AS SELECT count(*) FROM turns;
CREATE OR REPLACE TEMP TABLE forgotten_calls AS
SELECT tool_use_id, input_hash FROM calls JOIN threads USING (thread_id) SEMI JOIN forgetting USING (session_id)
