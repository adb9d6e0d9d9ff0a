package queries

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"bro-audit/queries/internal/duck"
)

// publicColumns has what may be shared of each table of facts. A table or a column that is not
// listed here is exported only on request, since it may quote a transcript.
var publicColumns = []selection{
	{"files", `file_id, path, generation, format, extractor, size, modified_ns, cursor_offset, cursor_lines,
		head_crc, tail_crc, crc, incomplete, origin, rewritten`},
	{"threads", `thread_id, file_id, session_id, agent_id, spawn_id, project, plugins, first_time, last_time,
		last_turn, last_call, ending, interrupted, memory_dir, cost_usd, branched, hook_events`},
	{"turns", `thread_id, turn, message_id, line, time, model, cli_version, branch, context, size, calls, follows,
		stop_reason, input_tokens, cache_write_5m_tokens, cache_write_1h_tokens, cache_read_tokens, output_tokens,
		fast, region, web_searches, advisor_model, advisor_input_tokens, advisor_cache_write_5m_tokens,
		advisor_cache_write_1h_tokens, advisor_cache_read_tokens, advisor_output_tokens`},
	{"calls", `thread_id, call, turn, line, time, tool_use_id, tool, cwd, if(path IN (FROM withheld), '', path) AS path,
		input_hash, input_size, front_type, label_hash, mode`},
	{"results", `thread_id, call, line, size, is_error, front_type, agent_id, orphan_id, time,
		shows_start, approval_source, approval_reason, approval_rule_source, approval_scope, started`},
	{"errors", `thread_id, call, turn, line, time, tool_use_id, tool, message_id, cli_version, denial_kind, decision,
		source, reason, refused_by, reason_type, category, rule_source, circuit_breaker, remedy`},
	{"events", `thread_id, call, turn, line, time, kind, amount,
		if(ref IS NULL OR kind IN ('handback', 'attached', 'run_end'), ref, '') AS ref, record, source, stance`},
	{"damage", `thread_id, file_id, line, message`},
	{"hook_runs", `thread_id, call, run, turn, line, time, event, outcome, exit_code, duration_ms, timeout_ms,
		firing, async, injected, flaw`},
	{"audit_rows", `key, source, source_modified, time, event_type, from_node, flaw, tool, agent, tool_use_id,
		session_id, reads`},
}

// selection is some columns of a table, in SQL.
type selection struct{ table, columns string }

// Export writes each table that Expose would offer to dir as Parquet, and returns the files.
func (s *Store) Export(ctx context.Context, dir string, lists []List) ([]string, error) {
	facts, err := s.expose(ctx, lists)
	if err != nil {
		return nil, err
	}
	var tables []selection
	for _, name := range facts {
		tables = append(tables, selection{name, "*"})
	}
	for _, list := range lists {
		tables = append(tables, selection{list.Name, "*"})
	}
	return s.writeParquet(ctx, dir, tables)
}

// ExportPublic is Export without the columns that may quote a transcript. A call's path can be any
// argument of an MCP tool, so it is written only if isFilePath accepts it.
func (s *Store) ExportPublic(
	ctx context.Context, dir string, lists []List, isFilePath func(string) bool,
) ([]string, error) {
	if err := s.Expose(ctx, lists); err != nil {
		return nil, err
	}
	if err := s.withholdPaths(ctx, isFilePath); err != nil {
		return nil, err
	}
	tables := slices.Clone(publicColumns)
	for _, list := range lists {
		tables = append(tables, selection{list.Name, allBut(list.Hidden)})
	}
	return s.writeParquet(ctx, dir, tables)
}

// withholdPaths makes the table withheld, of the paths of calls that are no file's path.
func (s *Store) withholdPaths(ctx context.Context, isFilePath func(string) bool) error {
	paths, err := duck.All[string](ctx, s.conn, "SELECT DISTINCT path FROM calls")
	if err != nil {
		return err
	}
	withheld := duck.Texts("paths", slices.DeleteFunc(paths, isFilePath))
	return s.exec(ctx, "CREATE TEMP TABLE withheld AS SELECT unnest($paths::VARCHAR[])", withheld)
}

func (s *Store) writeParquet(ctx context.Context, dir string, tables []selection) (files []string, err error) {
	for _, t := range tables {
		file := filepath.Join(dir, t.table+".parquet")
		const write = "COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd)"
		if err := s.exec(ctx, fmt.Sprintf(write, t.columns, t.table, quote(file))); err != nil {
			return nil, fmt.Errorf("writing %s: %w", file, err)
		}
		files = append(files, file)
	}
	return files, nil
}
