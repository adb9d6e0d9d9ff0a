-- Which files cost most to re-read, and so are worth inlining?
SELECT path, "set", count(*) AS reads, sum(tokens) AS tokens
FROM reads WHERE nearest GROUP BY ALL ORDER BY tokens DESC, path
