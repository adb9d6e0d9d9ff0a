-- Version 2: usage, branches, hooks' runs, the rest of a denial, and where a file was imported from.
-- A row from version 1 has NULL for each of these until its file is read again.

ALTER TABLE files ADD COLUMN origin VARCHAR;
ALTER TABLE forgotten ADD COLUMN origin VARCHAR;

-- A date that had not come yet kept every later session out.
UPDATE forgotten SET before = make_timestamp(epoch_us(now())) WHERE before > make_timestamp(epoch_us(now()));

ALTER TABLE threads ADD COLUMN memory_dir VARCHAR;
ALTER TABLE threads ADD COLUMN cost_usd DOUBLE;
ALTER TABLE threads ADD COLUMN branched BOOLEAN;

ALTER TABLE turns ADD COLUMN follows INTEGER;
ALTER TABLE turns ADD COLUMN stop_reason VARCHAR;
ALTER TABLE turns ADD COLUMN input_tokens BIGINT;
ALTER TABLE turns ADD COLUMN cache_write_5m_tokens BIGINT;
ALTER TABLE turns ADD COLUMN cache_write_1h_tokens BIGINT;
ALTER TABLE turns ADD COLUMN cache_read_tokens BIGINT;
ALTER TABLE turns ADD COLUMN output_tokens BIGINT;

ALTER TABLE calls ADD COLUMN label_hash BIGINT;

ALTER TABLE results ADD COLUMN time TIMESTAMP;

ALTER TABLE errors ADD COLUMN reason_type VARCHAR;
ALTER TABLE errors ADD COLUMN category VARCHAR;
ALTER TABLE errors ADD COLUMN rule_source VARCHAR;
ALTER TABLE errors ADD COLUMN circuit_breaker VARCHAR;
ALTER TABLE errors ADD COLUMN remedy VARCHAR;

CREATE TABLE hook_runs (
    thread_id BIGINT, call INTEGER, run BIGINT, turn INTEGER, line BIGINT, time TIMESTAMP, event VARCHAR, command VARCHAR,
    outcome VARCHAR, exit_code INTEGER, duration_ms BIGINT, timeout_ms BIGINT, message VARCHAR
);
