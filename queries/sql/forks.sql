-- Which sessions still have copies of the calls that were just forgotten, as a fork does?
SELECT DISTINCT session_id
FROM calls JOIN threads USING (thread_id) SEMI JOIN forgotten_calls USING (tool_use_id, input_hash)
ORDER BY session_id
