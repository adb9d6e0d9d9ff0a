-- Which threads are in scope, and which files hold them?
SELECT t.* REPLACE (s.project AS project), path, generation, format, incomplete, extractor, origin, rank
FROM scope s JOIN threads t USING (thread_id) JOIN listed f ON f.file_id = s.file_id
