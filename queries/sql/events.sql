-- Which events of this kind are in scope?
SELECT * EXCLUDE (record) FROM events
WHERE kind = $kind AND thread_id IN (SELECT thread_id FROM scope)
ORDER BY line, ref, detail
