-- Which sessions do these files hold?
SELECT DISTINCT session_id FROM threads WHERE file_id IN (SELECT unnest($files::BIGINT[]))
