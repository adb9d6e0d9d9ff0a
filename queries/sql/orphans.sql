-- Does another file have the calls that these results answer?
SELECT tool_use_id, arg_min(tool, message_id), min(message_id)
FROM calls JOIN scope USING (thread_id) JOIN turns USING (thread_id, turn)
WHERE tool_use_id IN (SELECT unnest($ids::VARCHAR[]))
GROUP BY tool_use_id
