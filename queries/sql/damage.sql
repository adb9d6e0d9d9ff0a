-- What could not be read in the transcripts of the sessions in scope?
-- A file with no thread at all could be of any session, so it is always in scope.
-- A few stray bytes after the last record can have held none. More, as a crash leaves them, can.
WITH garbled AS (
    SELECT file_id FROM files SEMI JOIN scope USING (file_id) WHERE contains(state, '"binary":') AND (state ->> 'binary')::BIGINT >= 16
),
current AS (
    FROM listed
    WHERE format <> '' AND (incomplete OR file_id IN (FROM garbled) OR file_id IN (SELECT file_id FROM damage))
      AND NOT rewritten
      AND (file_id IN (SELECT file_id FROM scope) OR file_id NOT IN (SELECT file_id FROM threads))
)
SELECT path, line, message, true AS lost FROM damage JOIN current USING (file_id)
UNION ALL
SELECT path, cursor_lines + 1, $incomplete::VARCHAR, false FROM current WHERE incomplete
UNION ALL
SELECT path, cursor_lines + 1, 'the file ends in bytes that are not text', true FROM current SEMI JOIN garbled USING (file_id)
ORDER BY ALL
