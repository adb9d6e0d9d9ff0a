-- Which PreToolUse hooks in scope failed before a call, and what was wrong with them?
SELECT thread_id, call, e.amount AS exit_code, e.ref AS command, e.detail AS message, h.flaw
FROM events e
LEFT JOIN (FROM hook_runs WHERE flaw IS NOT NULL) h USING (thread_id, call, line)
WHERE e.kind = 'hook_failure' AND thread_id IN (SELECT thread_id FROM scope)
-- A stream can tell of one failure twice, and then its bare notice says less.
QUALIFY concat(nullif(e.amount, 0), e.ref, h.flaw) <> ''
     OR max(concat(nullif(e.amount, 0), e.ref, h.flaw)) OVER (PARTITION BY thread_id, call) = ''
