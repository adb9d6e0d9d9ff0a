-- Which rows will the next batch of these files bring again?
DELETE FROM turns USING threads t
WHERE t.file_id IN (SELECT unnest($files::BIGINT[])) AND turns.thread_id = t.thread_id AND turns.turn = t.last_turn;
DELETE FROM threads WHERE file_id IN (SELECT unnest($files::BIGINT[]));
DELETE FROM files WHERE file_id IN (SELECT unnest($files::BIGINT[]))
