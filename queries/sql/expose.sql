-- What can a user's query see? The report's lists, and the facts in its scope.
CREATE TEMP TABLE judged AS SELECT unnest(from_json($report::JSON, '{
    "blocks": [{
        "id": "VARCHAR", "tool_use_id": "VARCHAR", "session_id": "VARCHAR", "agent_id": "VARCHAR",
        "file": "VARCHAR", "line": "BIGINT", "time": "TIMESTAMP", "project": "VARCHAR", "model": "VARCHAR", "cli_version": "VARCHAR",
        "guard": "VARCHAR", "guard_name": "VARCHAR", "evidence": "VARCHAR", "tool": "VARCHAR", "path": "VARCHAR",
        "command": "VARCHAR", "refusal": "VARCHAR", "next_action": "VARCHAR", "doc": "VARCHAR", "route": "VARCHAR",
        "window": "VARCHAR", "outcome": "VARCHAR", "retries": "INTEGER", "feedback_reads": "INTEGER",
        "reread_tokens": "BIGINT", "own_reread_tokens": "BIGINT", "tokens_to_route": "BIGINT",
        "tokens_estimated": "BOOLEAN", "growth_tokens": "BIGINT",
        "judged_rules": ["VARCHAR"], "failed_rules": ["VARCHAR"], "warned_rules": ["VARCHAR"], "waiver": "VARCHAR",
        "cause": "VARCHAR", "episode": "VARCHAR", "origin": "VARCHAR", "standing": "VARCHAR",
        "reads": [{"turn": "INTEGER", "set": "VARCHAR", "via": "VARCHAR", "path": "VARCHAR", "tokens": "BIGINT",
                   "tokens_estimated": "BOOLEAN", "line": "BIGINT", "call_id": "VARCHAR"}]
    }],
    "findings": [{
        "rule": "VARCHAR", "level": "VARCHAR", "tool_use_id": "VARCHAR", "session_id": "VARCHAR", "file": "VARCHAR",
        "line": "BIGINT", "time": "TIMESTAMP", "tool": "VARCHAR", "message": "VARCHAR", "paths": ["VARCHAR"],
        "repaired": "BOOLEAN", "hook": "VARCHAR", "cause": "VARCHAR"
    }],
    "episodes": [{
        "id": "VARCHAR", "tool_use_id": "VARCHAR", "blocks": ["VARCHAR"], "guard": "VARCHAR", "cause": "VARCHAR", "session_id": "VARCHAR",
        "agent_id": "VARCHAR", "file": "VARCHAR", "line": "BIGINT", "time": "TIMESTAMP", "project": "VARCHAR", "origin": "VARCHAR",
        "tool": "VARCHAR", "aim": "VARCHAR", "ending": "VARCHAR", "evidence": "VARCHAR", "settled_by": "VARCHAR", "sidestepped_by": "VARCHAR",
        "person": "BOOLEAN", "retries": "INTEGER", "standing": "VARCHAR", "own_turns": "INTEGER", "own_seconds": "DOUBLE", "own_usd": "DOUBLE",
        "turns": "INTEGER", "seconds": "DOUBLE", "usd": "DOUBLE", "tokens_estimated": "BOOLEAN", "unpriced_turns": "INTEGER",
        "tokens": {"input": "BIGINT", "cache_write": "BIGINT", "cache_read": "BIGINT", "output": "BIGINT"}
    }],
    "causes": [{
        "cause": "VARCHAR", "guard": "VARCHAR", "blocks": "INTEGER", "episodes": "INTEGER", "retries": "INTEGER",
        "passed": "INTEGER", "sidestepped": "INTEGER", "stopped": "INTEGER", "dropped": "INTEGER", "open": "INTEGER",
        "turns": "INTEGER", "seconds": "DOUBLE", "usd": "DOUBLE", "tokens_estimated": "BOOLEAN", "unpriced_turns": "INTEGER",
        "tokens": {"input": "BIGINT", "cache_write": "BIGINT", "cache_read": "BIGINT", "output": "BIGINT"}
    }],
    "hooks": [{
        "hook": "VARCHAR", "event": "VARCHAR", "blocks": "INTEGER", "objections": "INTEGER", "failures": "INTEGER",
        "exit_codes": [{"code": "INTEGER", "count": "INTEGER"}], "timeouts": "INTEGER", "timed_runs": "INTEGER", "seconds": "DOUBLE",
        "slowest_seconds": "DOUBLE", "last_failed": "TIMESTAMP", "slow": "BOOLEAN", "command": "VARCHAR", "message": "VARCHAR"
    }]
}'));

CREATE TEMP TABLE blocks AS SELECT * EXCLUDE (reads) FROM (SELECT unnest(blocks, max_depth := 2) FROM judged);
CREATE TEMP TABLE findings AS SELECT unnest(findings, max_depth := 2) FROM judged;
CREATE TEMP TABLE episodes AS SELECT unnest(episodes, max_depth := 2) FROM judged;
CREATE TEMP TABLE causes AS SELECT unnest(causes, max_depth := 2) FROM judged;
CREATE TEMP TABLE hooks AS SELECT unnest(hooks, max_depth := 2) FROM judged;
CREATE TEMP TABLE reads AS
SELECT * EXCLUDE (place), row_number() OVER (PARTITION BY call_id, "set" ORDER BY place DESC) = 1 AS nearest
FROM (SELECT block.id AS block_id, place, unnest(block.reads, max_depth := 2)
      FROM (SELECT unnest(blocks) AS block, generate_subscripts(blocks, 1) AS place FROM judged));
DROP TABLE judged;

CREATE TEMP VIEW files AS FROM store.files WHERE file_id IN (SELECT file_id FROM scope);
CREATE TEMP VIEW damage AS FROM store.damage WHERE file_id IN (SELECT file_id FROM scope);
CREATE TEMP VIEW threads AS FROM store.threads WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW turns AS FROM store.turns WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW calls AS FROM store.calls WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW results AS FROM store.results WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW errors AS FROM store.errors WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW hook_runs AS FROM store.hook_runs WHERE thread_id IN (SELECT thread_id FROM scope);
CREATE TEMP VIEW events AS FROM store.events WHERE thread_id IN (SELECT thread_id FROM scope)
