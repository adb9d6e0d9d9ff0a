-- Which threads does this file have so far?
SELECT * EXCLUDE (file_id) FROM threads WHERE thread_id BETWEEN $first AND $last
