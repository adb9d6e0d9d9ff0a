-- How did each file look when it was last read?
SELECT concat(origin || chr(0), path) AS path, file_id, format, extractor, size, modified_ns FROM files
