-- Which hooks were started before the calls of the wanted threads?
SELECT thread_id, call, turn, command FROM hook_runs SEMI JOIN ({wanted}) USING (thread_id) WHERE outcome = 'started'
