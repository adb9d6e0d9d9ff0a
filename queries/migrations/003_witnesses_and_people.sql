-- Version 3: what calls wrote and results witnessed, who spoke and who approved, more of hooks' runs, and what changes a price.
-- A row from an earlier version has NULL for each of these until its file is read again.

ALTER TABLE files ADD COLUMN rewritten BOOLEAN;

ALTER TABLE threads ADD COLUMN hook_events BOOLEAN;

ALTER TABLE turns ADD COLUMN fast BOOLEAN;
ALTER TABLE turns ADD COLUMN region VARCHAR;
ALTER TABLE turns ADD COLUMN web_searches INTEGER;
ALTER TABLE turns ADD COLUMN advisor_model VARCHAR;
ALTER TABLE turns ADD COLUMN advisor_input_tokens BIGINT;
ALTER TABLE turns ADD COLUMN advisor_cache_write_5m_tokens BIGINT;
ALTER TABLE turns ADD COLUMN advisor_cache_write_1h_tokens BIGINT;
ALTER TABLE turns ADD COLUMN advisor_cache_read_tokens BIGINT;
ALTER TABLE turns ADD COLUMN advisor_output_tokens BIGINT;

ALTER TABLE calls ADD COLUMN written VARCHAR;
ALTER TABLE calls ADD COLUMN named VARCHAR;
ALTER TABLE calls ADD COLUMN mode VARCHAR;

ALTER TABLE results ADD COLUMN shown VARCHAR;
ALTER TABLE results ADD COLUMN changed VARCHAR;
ALTER TABLE results ADD COLUMN noticed VARCHAR;
ALTER TABLE results ADD COLUMN echoed VARCHAR;
ALTER TABLE results ADD COLUMN shows_start BOOLEAN;
ALTER TABLE results ADD COLUMN approval_source VARCHAR;
ALTER TABLE results ADD COLUMN approval_reason VARCHAR;
ALTER TABLE results ADD COLUMN approval_rule_source VARCHAR;
ALTER TABLE results ADD COLUMN approval_scope VARCHAR;
ALTER TABLE results ADD COLUMN started TIMESTAMP;

ALTER TABLE events ADD COLUMN source VARCHAR;
ALTER TABLE events ADD COLUMN stance VARCHAR;

ALTER TABLE hook_runs ADD COLUMN firing BIGINT;
ALTER TABLE hook_runs ADD COLUMN async BOOLEAN;
ALTER TABLE hook_runs ADD COLUMN injected INTEGER;
ALTER TABLE hook_runs ADD COLUMN flaw VARCHAR;
