-- How do blocks differ from one CLI version to the next?
SELECT cli_version, count(DISTINCT session_id) AS sessions, count(*) AS blocks,
       count(*) FILTER (len(failed_rules) > 0) AS failed, sum(own_reread_tokens) AS reread_tokens
FROM blocks GROUP BY cli_version ORDER BY TRY_CAST(string_split(cli_version, '.') AS INTEGER[]), cli_version
