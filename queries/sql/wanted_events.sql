-- What happened between the turns of the wanted threads?
FROM ({told_events}) SEMI JOIN ({wanted}) USING (thread_id)
