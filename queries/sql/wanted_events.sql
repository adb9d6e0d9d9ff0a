-- What happened after each wanted turn?
SELECT * EXCLUDE (record) FROM events SEMI JOIN wanted USING (thread_id, turn)
