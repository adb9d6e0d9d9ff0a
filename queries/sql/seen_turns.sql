-- Which turns does this file have so far?
SELECT * FROM turns WHERE thread_id BETWEEN $first AND $last
