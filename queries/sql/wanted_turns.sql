-- What is known of the wanted turns?
SELECT * FROM turns SEMI JOIN wanted USING (thread_id, turn) ORDER BY thread_id, turn
