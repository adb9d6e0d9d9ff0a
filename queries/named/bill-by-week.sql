-- What did the guards cost in each week, and in which way?
SELECT date_trunc('week', day::DATE)::DATE AS week, kind, sum(count) AS count, round(sum(seconds) / 60, 1) AS minutes,
       sum(turns) AS turns, sum(tokens) AS tokens, round(sum(usd), 2) AS usd, bool_or(estimated) AS estimated
FROM bill_days GROUP BY ALL ORDER BY week, kind
