-- Which causes cost most, and in whose history?
SELECT cause, guard, origin, count(*) AS episodes, count(sidestepped_by) AS sidestepped, sum(own_turns) AS turns, round(sum(own_usd), 2) AS usd
FROM episodes GROUP BY ALL ORDER BY turns DESC, cause, guard, origin
