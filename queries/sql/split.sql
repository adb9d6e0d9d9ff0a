-- How many turns and sessions are there in the period before this time, and from then on?
SELECT count(DISTINCT (message_id, context)) FILTER ((time >= $at) = late) AS turns,
       count(DISTINCT session_id) FILTER ((time >= $at) = late) AS sessions
FROM turns JOIN scope USING (thread_id), period, (VALUES (false), (true)) sides(late)
WHERE time >= since AND time < until
GROUP BY late ORDER BY late
