-- Which calls in scope came back as errors? The policy decides which of those are blocks.
SELECT errors.*, listed, by_hook, hook_command,
       tool_use_id IN (SELECT tool_use_id FROM errors JOIN memory.listed ON file_id = thread_id >> 24 WHERE format = 'stream') AS streamed
FROM errors
LEFT JOIN (SELECT DISTINCT thread_id, call, true AS listed FROM events WHERE kind = 'denied') USING (thread_id, call)
LEFT JOIN (
    SELECT thread_id, call, true AS by_hook, min(ref) AS hook_command FROM events WHERE kind = 'hook_refusal' GROUP BY thread_id, call
) USING (thread_id, call)
WHERE thread_id IN (SELECT thread_id FROM scope)
