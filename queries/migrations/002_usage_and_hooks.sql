-- Version 2: usage, branches, hooks' runs, the rest of a denial, and where a file was imported from.
-- A row from version 1 has NULL for each of these until its file is read again.

ALTER TABLE files ADD COLUMN origin VARCHAR;
ALTER TABLE forgotten ADD COLUMN origin VARCHAR;

-- A date that had not come yet kept every later session out.
UPDATE forgotten SET before = make_timestamp(epoch_us(now())) WHERE before > make_timestamp(epoch_us(now()));

ALTER TABLE threads ADD COLUMN memory_dir VARCHAR;
ALTER TABLE threads ADD COLUMN cost_usd DOUBLE;
ALTER TABLE threads ADD COLUMN branched BOOLEAN;

-- These two are built anew, since no ALTER sets a column's compression. Ids are random, so that gains little, and is slow.
ALTER TABLE turns RENAME TO turns_1;
CREATE TABLE turns (
    thread_id BIGINT, turn INTEGER, message_id VARCHAR USING COMPRESSION uncompressed, line BIGINT, time TIMESTAMP,
    model VARCHAR, cli_version VARCHAR, branch VARCHAR, context BIGINT, size INTEGER, calls INTEGER,
    follows INTEGER, stop_reason VARCHAR,
    input_tokens BIGINT, cache_write_5m_tokens BIGINT, cache_write_1h_tokens BIGINT, cache_read_tokens BIGINT, output_tokens BIGINT
);
INSERT INTO turns BY NAME FROM turns_1;
DROP TABLE turns_1;

ALTER TABLE calls RENAME TO calls_1;
CREATE TABLE calls (
    thread_id BIGINT, call INTEGER, turn INTEGER, line BIGINT, time TIMESTAMP,
    tool_use_id VARCHAR USING COMPRESSION uncompressed, tool VARCHAR, cwd VARCHAR, path VARCHAR, command VARCHAR, args VARCHAR,
    input_hash BIGINT, input_size INTEGER, front_type VARCHAR, label_hash BIGINT
);
INSERT INTO calls BY NAME FROM calls_1;
DROP TABLE calls_1;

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
