-- Which files has a Read or a Write shown to have a front-matter type?
WITH shown AS (
    SELECT thread_id, path, front_type FROM calls WHERE front_type <> ''
    UNION ALL
    SELECT thread_id, path, r.front_type FROM calls JOIN results r USING (thread_id, call) WHERE r.front_type <> '' AND tool = 'Read'
)
SELECT path, string_agg(DISTINCT front_type, ' ') AS front_type FROM shown WHERE thread_id >> 24 IN (SELECT file_id FROM listed) GROUP BY path
