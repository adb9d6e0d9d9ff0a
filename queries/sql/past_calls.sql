-- Which calls were made in scope, and what did the CLI decide about each?
-- Of a call's copies, the one that records a decision stands for all, or else the one in a native file.
WITH chosen AS (
    SELECT thread_id, call, t.project
    FROM calls c
    JOIN scope s USING (thread_id)
    JOIN threads t USING (thread_id)
    LEFT JOIN turns USING (thread_id, turn)
    LEFT JOIN results r USING (thread_id, call)
    CROSS JOIN period
    WHERE coalesce(c.time >= since AND c.time < until, true)
    QUALIFY 1 = row_number() OVER (
        PARTITION BY message_id, c.tool_use_id, c.input_hash
        ORDER BY s.redundant, r.approval_source IS NULL, r.line IS NULL, t.first_time, thread_id, call
    )
)
SELECT c.*, s.session_id, f.path AS file, chosen.project,
       r.approval_source, r.approval_reason, r.approval_rule_source, r.approval_scope, r.started,
       e.denial_kind, e.decision, e.source, e.reason, e.refused_by, e.reason_type, e.category, e.rule_source, e.circuit_breaker, e.remedy
FROM chosen
JOIN calls c USING (thread_id, call)
JOIN scope s USING (thread_id)
JOIN listed f ON f.file_id = s.file_id
LEFT JOIN (SELECT DISTINCT ON (thread_id, call) * FROM results) r USING (thread_id, call)
LEFT JOIN (SELECT DISTINCT ON (thread_id, call) * FROM errors) e USING (thread_id, call)
ORDER BY c.time, thread_id, call
