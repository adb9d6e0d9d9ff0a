-- Which guards lead to the most re-reading?
SELECT guard, guard_name, count(*) AS blocks, count(*) FILTER (len(failed_rules) > 0) AS failed,
       sum(own_reread_tokens) AS reread_tokens, round(avg(own_reread_tokens))::BIGINT AS per_block
FROM blocks GROUP BY ALL ORDER BY reread_tokens DESC, blocks DESC, guard_name
