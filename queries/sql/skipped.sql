-- How many of the listed files are no transcripts?
SELECT count(*) FROM (SELECT path FROM listed GROUP BY path HAVING max(format) = '' AND max(size) > 0)
