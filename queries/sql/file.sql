-- Where did reading this file stop?
SELECT file_id, format, extractor, size, modified_ns, generation, state,
       cursor_offset, cursor_lines, head_crc, tail_crc, crc
FROM files WHERE file_id = $file
