-- How did the runs of the main threads in scope end, and did the session go on afterwards?
WITH mains AS MATERIALIZED (
    SELECT t.thread_id, t.session_id, t.last_turn, t.last_time, t.interrupted, t.ending, f.format, turns.message_id, turns.line, turns.calls
    FROM scope s
    JOIN threads t USING (thread_id)
    JOIN listed f ON f.file_id = s.file_id
    LEFT JOIN turns ON turns.thread_id = t.thread_id AND turns.turn = t.last_turn
    WHERE t.agent_id = ''
),
latest AS (
    SELECT session_id, arg_max(message_id, (last_time, last_turn, message_id)) AS message_id, max(last_time) AS last_time
    FROM mains WHERE message_id IS NOT NULL AND last_time IS NOT NULL
    GROUP BY session_id
),
-- The stream of a resumed run has no history, and is often saved to a file of its own.
overtaken AS (
    SELECT thread_id
    FROM (SELECT thread_id, latest.message_id FROM mains JOIN latest USING (session_id) WHERE latest.last_time > mains.last_time)
    ANTI JOIN turns USING (thread_id, message_id)
),
endings AS (
    SELECT thread_id, turn, line, time, detail AS ending FROM events WHERE kind = 'ended'
    UNION ALL BY NAME
    -- A native transcript has no record of a run that was killed. It just stops.
    SELECT thread_id, last_turn AS turn, line, last_time AS time, $broke_off::VARCHAR AS ending
    FROM mains
    WHERE format = 'native' AND last_turn > 0 AND (calls > 0 OR interrupted OR ending = 'partial')
      AND (thread_id, last_turn) NOT IN (SELECT (thread_id, turn) FROM calls WHERE list_contains($last_words::VARCHAR[], tool))
)
SELECT thread_id, session_id, e.line, coalesce(e.time, last_time) AS time, e.ending,
       e.turn < last_turn OR thread_id IN (FROM overtaken) AS went_on
FROM endings e JOIN mains USING (thread_id)
WHERE NOT (went_on AND e.ending IN ('completed', $broke_off::VARCHAR))
