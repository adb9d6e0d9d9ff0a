-- Which threads are in scope, and which files hold them?
SELECT t.* REPLACE (s.project AS project), path, generation, format, incomplete, extractor, origin, rank,
       thread_id IN (SELECT thread_id FROM turns WHERE follows <> turn - 1) AS branched
FROM scope s JOIN threads t USING (thread_id) JOIN listed f ON f.file_id = s.file_id
