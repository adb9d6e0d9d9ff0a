-- Which calls in scope may have to do with a switch?
SELECT calls.*, session_id
FROM calls JOIN scope USING (thread_id)
WHERE regexp_matches(coalesce(command, path), $texts::VARCHAR)
   OR regexp_matches(written, $texts::VARCHAR)
   OR command IS NOT NULL AND regexp_matches(args, $inputs::VARCHAR)
