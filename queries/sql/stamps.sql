-- How did each file look when it was last read?
SELECT path, file_id, format, extractor, size, modified_ns FROM files
