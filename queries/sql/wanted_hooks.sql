-- Which hooks were started before the calls of the wanted turns?
SELECT thread_id, call, command FROM hook_runs SEMI JOIN wanted USING (thread_id, turn) WHERE outcome = 'started'
