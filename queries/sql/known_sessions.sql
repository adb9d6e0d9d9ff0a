-- Which sessions, kept or forgotten, have this id? If none has, it is taken as the start of an id.
WITH known AS (SELECT session_id FROM threads UNION SELECT session_id FROM forgotten)
FROM known
WHERE session_id = $id OR starts_with(session_id, $id) AND $id NOT IN (FROM known)
ORDER BY session_id
