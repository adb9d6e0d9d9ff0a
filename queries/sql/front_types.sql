-- Which files has a Read or a Write shown to have a front-matter type?
WITH shown AS (
    SELECT thread_id, path, r.front_type
    FROM calls JOIN (FROM results WHERE front_type <> '') r USING (thread_id, call) WHERE tool = 'Read'
    UNION ALL
    SELECT thread_id, path, front_type FROM calls WHERE front_type <> ''
)
SELECT path, string_agg(DISTINCT front_type, ' ') AS front_type
FROM shown JOIN threads USING (thread_id)
WHERE file_id IN (SELECT file_id FROM listed)
GROUP BY path
