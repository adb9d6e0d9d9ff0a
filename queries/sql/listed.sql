-- Which files does this report cover?
CREATE OR REPLACE TABLE memory.listed AS
SELECT file_id, path, generation, format, size, modified_ns, incomplete, cursor_lines, extractor, coalesce(origin, $local::VARCHAR) AS origin,
       coalesce(rewritten, generation < latest) AS rewritten
FROM (SELECT *, max(generation) OVER (PARTITION BY origin, path) AS latest FROM files)
WHERE ($every_file OR file_id IN (SELECT unnest($files::BIGINT[])))
  AND (len($origins::VARCHAR[]) = 0 OR list_contains($origins::VARCHAR[], coalesce(origin, $local::VARCHAR)))
