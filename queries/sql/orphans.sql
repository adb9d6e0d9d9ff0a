-- Where are the calls that these results answer: further off in their thread, or in another file?
SELECT tool_use_id, thread_id, call, turn, tool, message_id, cli_version
FROM calls JOIN scope USING (thread_id) JOIN turns USING (thread_id, turn)
WHERE tool_use_id IN (SELECT unnest($ids::VARCHAR[]))
ORDER BY message_id, tool
