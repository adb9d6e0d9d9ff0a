package queries

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/duckdb/duckdb-go/v2"

	"bro-audit/internal/facts"
)

const (
	commitRows     = 16 << 10 // appended in one transaction
	checkpointRows = 96 << 10 // committed between two checkpoints: what a crash can cost
)

// Writer saves batches. The rows of a batch and its cursor are saved together
// or not at all.
type Writer struct {
	store   *Store
	pending []*facts.Batch
	rows    int // in pending
	unsaved int // committed since the last checkpoint
}

// NewWriter returns a Writer for a store that is Writable.
func (s *Store) NewWriter() *Writer { return &Writer{store: s} }

// Add queues a batch, which it owns from then on.
func (w *Writer) Add(ctx context.Context, b *facts.Batch) error {
	followsPending := b.Mode == facts.Continue &&
		slices.ContainsFunc(w.pending, func(p *facts.Batch) bool { return p.File.ID == b.File.ID })
	if followsPending || w.rows >= commitRows {
		if err := w.commit(ctx, checkpointRows); err != nil {
			return err
		}
	}
	w.pending = append(w.pending, b)
	w.rows += b.Rows()
	return nil
}

// Close makes every batch durable.
func (w *Writer) Close(ctx context.Context) error { return w.commit(ctx, 1) }

func (w *Writer) commit(ctx context.Context, checkpointAt int) error {
	s := w.store
	err := s.transaction(ctx, func() error {
		if err := s.makeRoom(ctx, w.pending); err != nil {
			return err
		}
		return s.appendBatches(w.pending)
	})
	if err != nil {
		return fmt.Errorf("loading facts: %w", err)
	}
	w.unsaved += w.rows
	w.pending, w.rows = nil, 0
	if w.unsaved < checkpointAt {
		return nil
	}
	w.unsaved = 0
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkpoint(ctx)
}

// makeRoom deletes the rows that the batches have again.
func (s *Store) makeRoom(ctx context.Context, batches []*facts.Batch) error {
	var continued, replaced []int64
	for _, b := range batches {
		switch b.Mode {
		case facts.Continue:
			continued = append(continued, b.File.ID)
		case facts.Replace:
			replaced = append(replaced, b.File.ID)
		case facts.Create:
		}
	}
	if len(replaced) > 0 {
		if err := s.script(ctx, sql("drop_facts"), param("files", replaced)); err != nil {
			return err
		}
	}
	if both := append(continued, replaced...); len(both) > 0 {
		return s.script(ctx, sql("drop_provisional"), param("files", both))
	}
	return nil
}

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

func (s *Store) appendBatches(batches []*facts.Batch) error {
	to := func(table string) *appender { return &appender{store: s, table: table} }
	files, threads, turns, calls := to("files"), to("threads"), to("turns"), to("calls")
	results, errs, events, damage := to("results"), to("errors"), to("events"), to("damage")
	for _, b := range batches {
		f, c := b.File, b.File.Cursor
		files.add(f.ID, f.Path, f.Generation, string(f.Format), f.Extractor,
			f.Size, f.Modified, c.Offset, c.Lines, c.Head, c.Tail, c.Sum, f.Incomplete, f.State)
		for _, t := range b.Threads {
			threads.add(int64(t.ID), f.ID, t.SessionID, t.AgentID, t.SpawnID, t.Project, t.Plugins,
				orNull(t.Start), orNull(t.End), t.Turns, t.Calls, string(t.Ending), t.Interrupted)
		}
		for _, t := range b.Turns {
			var context driver.Value // NULL, so that an average passes over it
			if t.Context > 0 {
				context = t.Context
			}
			turns.add(int64(t.Thread), t.Turn, t.MessageID, t.Line, orNull(t.Time), t.Model, t.Version, t.Branch, context, t.Size)
		}
		for _, c := range b.Calls {
			calls.add(int64(c.Thread), c.Call, c.Turn, c.Line, orNull(c.Time), c.ToolUseID, c.Tool,
				c.Cwd, c.Path, c.Command, c.Args, c.InputHash, c.InputSize, c.FrontType)
		}
		for _, r := range b.Results {
			results.add(int64(r.Thread), r.Call, r.Turn, r.Line, orNull(r.Time), r.Size, r.IsError, r.FrontType, r.Paths, r.AgentID, r.OrphanID)
			if d := r.Denial; r.IsError {
				errs.add(int64(r.Thread), r.Call, r.Error, d.Kind, d.Decision, d.Source, d.Reason, d.RefusedBy)
			}
		}
		for _, e := range b.Events {
			events.add(int64(e.Thread), e.Call, e.Turn, e.Line, orNull(e.Time), string(e.Kind), e.Amount, e.Ref, e.Detail, e.Record)
		}
		for _, d := range b.Damage {
			damage.add(int64(d.Thread), f.ID, d.Line, d.Message)
		}
	}
	return errors.Join(files.close(), threads.close(), turns.close(), calls.close(),
		results.close(), errs.close(), events.close(), damage.close())
}
