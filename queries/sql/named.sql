-- Which sessions have these ids? One that no session has is taken as the start of an id.
WITH sessions AS (SELECT DISTINCT session_id FROM threads JOIN listed USING (file_id)), asked AS (SELECT unnest($sessions::VARCHAR[]) AS id)
SELECT session_id FROM sessions WHERE session_id IN (FROM asked)
UNION
SELECT session_id FROM sessions JOIN (FROM asked WHERE id NOT IN (FROM sessions)) ON starts_with(session_id, id)
