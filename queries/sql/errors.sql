-- Which calls in scope came back as errors? The policy decides which of those are blocks.
SELECT errors.*, listed
FROM errors
LEFT JOIN (SELECT DISTINCT thread_id, call, true AS listed FROM events WHERE kind = 'denied') USING (thread_id, call)
WHERE thread_id IN (SELECT thread_id FROM scope)
