-- Version 1: the facts of transcripts and audit logs. docs/store.md describes every column.
-- There are no keys or indexes: the decoder makes rows unique, and an index would slow every append.

CREATE TABLE bro_audit (schema_version INTEGER NOT NULL);
INSERT INTO bro_audit VALUES (0);

CREATE TABLE files (
    file_id BIGINT, path VARCHAR, generation INTEGER, format VARCHAR, extractor INTEGER,
    size BIGINT, modified_ns BIGINT, cursor_offset BIGINT, cursor_lines BIGINT,
    head_crc UINTEGER, tail_crc UINTEGER, crc UINTEGER, incomplete BOOLEAN, state VARCHAR
);

CREATE TABLE threads (
    thread_id BIGINT, file_id BIGINT, session_id VARCHAR, agent_id VARCHAR, spawn_id VARCHAR,
    project VARCHAR, plugins VARCHAR, first_time TIMESTAMP, last_time TIMESTAMP,
    last_turn INTEGER, last_call INTEGER, ending VARCHAR, interrupted BOOLEAN
);

CREATE TABLE turns (
    thread_id BIGINT, turn INTEGER, message_id VARCHAR, line BIGINT, time TIMESTAMP,
    model VARCHAR, cli_version VARCHAR, branch VARCHAR, context BIGINT, size INTEGER, calls INTEGER
);

CREATE TABLE calls (
    thread_id BIGINT, call INTEGER, turn INTEGER, line BIGINT, time TIMESTAMP,
    tool_use_id VARCHAR, tool VARCHAR, cwd VARCHAR, path VARCHAR, command VARCHAR, args VARCHAR,
    input_hash BIGINT, input_size INTEGER, front_type VARCHAR
);

CREATE TABLE results (
    thread_id BIGINT, call INTEGER, line BIGINT,
    size INTEGER, is_error BOOLEAN, front_type VARCHAR, paths VARCHAR, agent_id VARCHAR, orphan_id VARCHAR
);

CREATE TABLE errors (
    thread_id BIGINT, call INTEGER, turn INTEGER, line BIGINT, time TIMESTAMP,
    tool_use_id VARCHAR, tool VARCHAR, message_id VARCHAR, cli_version VARCHAR, text VARCHAR,
    denial_kind VARCHAR, decision VARCHAR, source VARCHAR, reason VARCHAR, refused_by VARCHAR
);

CREATE TABLE events (
    thread_id BIGINT, call INTEGER, turn INTEGER, line BIGINT, time TIMESTAMP,
    kind VARCHAR, amount INTEGER, ref VARCHAR, detail VARCHAR, record BIGINT
);

CREATE TABLE damage (thread_id BIGINT, file_id BIGINT, line BIGINT, message VARCHAR);

CREATE TABLE forgotten (session_id VARCHAR, before TIMESTAMP);

CREATE TABLE audit_logs (path VARCHAR, size BIGINT, modified TIMESTAMP);

CREATE TABLE audit_rows (
    key VARCHAR, source VARCHAR, source_modified TIMESTAMP, time TIMESTAMP, event_type VARCHAR,
    from_node VARCHAR, summary VARCHAR, content VARCHAR, flaw VARCHAR,
    tool VARCHAR, agent VARCHAR, tool_use_id VARCHAR, session_id VARCHAR, reads BIGINT
);
