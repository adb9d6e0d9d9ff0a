-- Which calls did the wanted turns make, and what came back?
WITH made AS MATERIALIZED (FROM calls SEMI JOIN wanted USING (thread_id, turn))
SELECT c.*, r.is_error, r.size, r.front_type, r.paths, r.agent_id
FROM made c LEFT JOIN (FROM results SEMI JOIN made USING (thread_id, call)) r USING (thread_id, call)
