-- Which tables of the store hold facts, and which column ties each to a report's scope?
SELECT table_name AS name,
       CASE WHEN bool_or(column_name = 'file_id') AND table_name <> 'threads' THEN 'file_id'
            WHEN bool_or(column_name = 'thread_id') THEN 'thread_id'
            ELSE '' END AS scope_key
FROM duckdb_columns() WHERE database_name = 'store'
GROUP BY table_name HAVING scope_key <> '' OR table_name = 'audit_rows'
ORDER BY table_name
