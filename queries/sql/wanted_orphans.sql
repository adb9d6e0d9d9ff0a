-- Which results in the wanted threads came before any call of theirs?
SELECT thread_id, call, line, orphan_id FROM results SEMI JOIN ({wanted}) USING (thread_id) WHERE orphan_id IS NOT NULL
