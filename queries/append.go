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

// numbers spares most numbers of a row the allocation that a driver.Value takes.
type numbers [8192]driver.Value

func (cache *numbers) of(n int) driver.Value {
	if n < 0 || n >= len(cache) {
		return n
	}
	if cache[n] == nil {
		cache[n] = n
	}
	return cache[n]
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

	n                                 *numbers
	thread                            repeated[int64]
	model, version, branch, tool, cwd repeated[string]
}

func newTables(s *Store, n *numbers) *tables {
	to := func(table string) *appender { return &appender{store: s, table: table} }
	return &tables{n: n,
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
		to.turns.add(to.thread.of(int64(t.Thread)), to.n.of(t.Turn), t.MessageID, to.n.of(t.Line), orNull(t.Time),
			to.model.of(t.Model), to.version.of(t.Version), to.branch.of(t.Branch), context, to.n.of(t.Size), t.Calls)
	}
	for _, c := range b.Calls {
		to.calls.add(to.thread.of(int64(c.Thread)), to.n.of(c.Call), to.n.of(c.Turn), to.n.of(c.Line), orNull(c.Time), c.ToolUseID, to.tool.of(c.Tool),
			to.cwd.of(c.Cwd), text(c.Path), text(c.Command), text(c.Args), c.InputHash, to.n.of(c.InputSize), text(c.FrontType))
	}
	for _, r := range b.Results {
		to.results.add(to.thread.of(int64(r.Thread)), to.n.of(r.Call), to.n.of(r.Line), to.n.of(r.Size), r.IsError,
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
