-- Which events of these kinds are in scope?
FROM ({told_events})
WHERE list_contains($kinds::VARCHAR[], kind) AND thread_id IN (SELECT thread_id FROM scope)
ORDER BY line, ref, detail
