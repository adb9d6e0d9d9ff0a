package queries

import (
	"database/sql/driver"
	"errors"

	"github.com/duckdb/duckdb-go/v2"

	"bro-audit/internal/facts"
)

// appender loads rows into one table. It starts with its first row, and holds
// on to its first error.
type appender struct {
	store *Store
	table string
	to    *duckdb.Appender
	err   error
}

func (a *appender) add(values ...driver.Value) {
	if a.to == nil && a.err == nil {
		a.to, a.err = duckdb.NewAppender(a.store.conn, "store", "main", a.table)
	}
	if a.err == nil {
		a.err = a.to.AppendRow(values...)
	}
}

func (a *appender) close() error {
	if a.to == nil {
		return a.err
	}
	return errors.Join(a.err, a.to.Close())
}

// text stores an absent text as NULL, which also costs no call into DuckDB.
func text(s string) driver.Value {
	if s == "" {
		return nil
	}
	return s
}

// repeated saves allocating a driver.Value for a column that seldom changes from row to row.
type repeated[T comparable] struct {
	last  T
	value driver.Value
}

func (r *repeated[T]) of(v T) driver.Value {
	if r.value == nil || v != r.last {
		r.last, r.value = v, v
	}
	return r.value
}

// tables has an appender for each table of facts.
type tables struct {
	files, threads, turns, calls, results, errs, events, damage *appender

	thread                            repeated[int64]
	model, version, branch, tool, cwd repeated[string]
}

func newTables(s *Store) *tables {
	to := func(table string) *appender { return &appender{store: s, table: table} }
	return &tables{
		files: to("files"), threads: to("threads"), turns: to("turns"), calls: to("calls"),
		results: to("results"), errs: to("errors"), events: to("events"), damage: to("damage"),
	}
}

func (to *tables) add(b *facts.Batch) {
	f, c := b.File, b.File.Cursor
	to.files.add(f.ID, f.Path, f.Generation, string(f.Format), f.Extractor,
		f.Size, f.Modified, c.Offset, c.Lines, c.Head, c.Tail, c.Sum, f.Incomplete, f.State)
	for _, t := range b.Threads {
		to.threads.add(int64(t.ID), f.ID, t.SessionID, t.AgentID, t.SpawnID, t.Project, t.Plugins,
			orNull(t.Start), orNull(t.End), t.Turns, t.Calls, string(t.Ending), t.Interrupted)
	}
	for _, t := range b.Turns {
		var context driver.Value // NULL, so that an average passes over it
		if t.Context > 0 {
			context = t.Context
		}
		to.turns.add(to.thread.of(int64(t.Thread)), t.Turn, t.MessageID, t.Line, orNull(t.Time),
			to.model.of(t.Model), to.version.of(t.Version), to.branch.of(t.Branch), context, t.Size, t.Calls)
	}
	for _, c := range b.Calls {
		to.calls.add(to.thread.of(int64(c.Thread)), c.Call, c.Turn, c.Line, orNull(c.Time), c.ToolUseID, to.tool.of(c.Tool),
			to.cwd.of(c.Cwd), text(c.Path), text(c.Command), text(c.Args), c.InputHash, c.InputSize, text(c.FrontType))
	}
	for _, r := range b.Results {
		to.results.add(to.thread.of(int64(r.Thread)), r.Call, r.Line, r.Size, r.IsError,
			text(r.FrontType), text(r.Paths), text(r.AgentID), text(r.OrphanID))
	}
	for _, e := range b.Errors {
		d := e.Denial
		to.errs.add(int64(e.Thread), e.Call, e.Turn, e.Line, orNull(e.Time), e.ToolUseID, text(e.Tool), text(e.MessageID), text(e.Version),
			e.Text, text(d.Kind), text(d.Decision), text(d.Source), text(d.Reason), text(d.RefusedBy))
	}
	for _, e := range b.Events {
		to.events.add(int64(e.Thread), e.Call, e.Turn, e.Line, orNull(e.Time), string(e.Kind), e.Amount, text(e.Ref), text(e.Detail), e.Record)
	}
	for _, d := range b.Damage {
		to.damage.add(int64(d.Thread), f.ID, d.Line, d.Message)
	}
}

func (to *tables) close() error {
	return errors.Join(to.files.close(), to.threads.close(), to.turns.close(), to.calls.close(),
		to.results.close(), to.errs.close(), to.events.close(), to.damage.close())
}
