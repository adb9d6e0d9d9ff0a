-- Which threads are in scope, and which files hold them?
SELECT t.* EXCLUDE (file_id) REPLACE (s.project AS project), s.file_id, path, generation, format, incomplete, rank
FROM scope s JOIN threads t USING (thread_id) JOIN listed f ON f.file_id = s.file_id
