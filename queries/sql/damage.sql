-- What could not be read in the transcripts of the sessions in scope?
-- A file with no thread at all could be of any session, so it is always in scope.
WITH current AS (
    FROM listed
    WHERE format <> '' AND (incomplete OR file_id IN (SELECT file_id FROM damage))
      AND NOT rewritten
      AND (file_id IN (SELECT file_id FROM scope) OR file_id NOT IN (SELECT file_id FROM threads))
)
SELECT path, line, message, true AS lost FROM damage JOIN current USING (file_id)
UNION ALL
SELECT path, cursor_lines + 1, $incomplete::VARCHAR, false FROM current WHERE incomplete
ORDER BY ALL
