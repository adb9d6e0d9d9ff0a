-- Which calls in scope show a sign of a switch?
SELECT calls.*, session_id
FROM calls JOIN scope USING (thread_id)
WHERE regexp_matches(coalesce(command, path), $switches::VARCHAR)
   OR regexp_matches(written, $switches::VARCHAR)
   OR command IS NOT NULL AND regexp_matches(args, $inputs::VARCHAR)
