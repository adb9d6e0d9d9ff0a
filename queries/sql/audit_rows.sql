-- Which audit rows can concern a refused call?
SELECT * EXCLUDE (source_modified) FROM audit_rows
WHERE list_contains($types::VARCHAR[], event_type) OR tool_use_id <> '' OR flaw <> ''
ORDER BY time, key
