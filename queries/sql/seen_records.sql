-- Which events does this file have so far?
SELECT thread_id, record FROM events WHERE thread_id BETWEEN $first AND $last
