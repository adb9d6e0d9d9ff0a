-- Where did the agent issue a refused call again?
SELECT session_id, guard, tool, count(*) AS blocks_retried, max(retries) AS most_retries,
       first(id ORDER BY time, line) AS first_block
FROM blocks WHERE retries > 0 GROUP BY session_id, guard, tool ORDER BY blocks_retried DESC, first_block
