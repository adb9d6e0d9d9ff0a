-- What may a person have said in the main threads of these sessions?
SELECT e.*, session_id
FROM ({told_events}) e
JOIN (SELECT thread_id, session_id FROM threads SEMI JOIN scope USING (thread_id) WHERE agent_id = '') USING (thread_id)
WHERE kind = 'prompt' AND source <> 'nobody' AND session_id IN (SELECT unnest($sessions::VARCHAR[]))
-- Times can run backwards within a thread, and its prompts must not.
ORDER BY max(time) OVER (PARTITION BY thread_id ORDER BY line) NULLS FIRST, line
