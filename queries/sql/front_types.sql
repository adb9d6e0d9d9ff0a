-- Which files has a Read or a Write shown to have a front-matter type?
SELECT path, string_agg(DISTINCT coalesce(c.front_type, r.front_type), ' ') AS front_type
FROM calls c LEFT JOIN (SELECT thread_id, call, front_type FROM results WHERE front_type <> '') r USING (thread_id, call)
WHERE (c.front_type <> '' OR r.front_type <> '' AND tool = 'Read') AND thread_id >> 24 IN (SELECT file_id FROM listed)
GROUP BY path
