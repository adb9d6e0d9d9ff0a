package queries

import (
	"context"
	"errors"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

const (
	flushRows  = 48 << 10  // appended between two flushes, each of which has a price of its own
	commitRows = 300 << 10 // in one transaction, not yet durable: from about 1.1 GB of transcripts
)

// Writer saves batches. The rows of a batch and its cursor are saved together
// or not at all. After an error, its store can only be closed.
//
// Transactions are large because DuckDB copies the rows of a small one again when
// it commits, while it adopts whole row groups as they are.
type Writer struct {
	store     *Store
	tables    appenders // nil between two flushes
	continued []int64   // files whose provisional rows the next flush replaces
	replaced  []int64   // files all of whose rows it replaces
	files     map[int64]bool
	rows      int // since the last flush
	flushed   int // rows in the open transaction
}

// NewWriter returns a Writer for a store that is Writable.
func (s *Store) NewWriter() *Writer { return &Writer{store: s, files: map[int64]bool{}} }

// Add appends a batch.
func (w *Writer) Add(ctx context.Context, b *facts.Batch) (err error) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if w.files[b.File.ID] || w.rows+b.Rows() > flushRows {
		err = w.flush(ctx, commitRows)
	}
	if err == nil && w.rows+w.flushed == 0 {
		err = w.store.exec(ctx, "BEGIN")
	}
	switch b.Mode {
	case facts.Continue:
		w.continued = append(w.continued, b.File.ID)
	case facts.Replace:
		w.replaced = append(w.replaced, b.File.ID)
	case facts.Create:
	}
	if err == nil && b.Rows() > flushRows { // an appender may flush so many by itself
		err = w.makeRoom(ctx)
	}
	if err == nil && w.tables == nil {
		w.tables, err = w.store.openAppenders(ctx)
	}
	if err != nil {
		return w.store.saveError(err)
	}
	w.tables.add(b)
	w.files[b.File.ID], w.rows = true, w.rows+b.Rows()
	return nil
}

// Close makes every batch durable.
func (w *Writer) Close(ctx context.Context) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	return w.store.saveError(w.flush(ctx, 0))
}

// flush moves the appended rows into their tables, and commits if the transaction has so many.
func (w *Writer) flush(ctx context.Context, commitAt int) error {
	if w.tables == nil {
		return nil
	}
	if err := errors.Join(w.makeRoom(ctx), w.tables.close()); err != nil {
		return err
	}
	clear(w.files)
	if w.tables, w.rows, w.flushed = nil, 0, w.flushed+w.rows; w.flushed < commitAt {
		return nil
	}
	w.flushed = 0
	if err := w.store.exec(ctx, "COMMIT"); err != nil {
		return err
	}
	if commitAt > 0 { // more is to come
		return w.store.shrink(ctx)
	}
	return w.store.checkpoint(ctx)
}

// makeRoom deletes the rows that the appended batches have again.
func (w *Writer) makeRoom(ctx context.Context) error {
	replaced, both := w.replaced, slices.Concat(w.replaced, w.continued)
	w.replaced, w.continued = nil, nil
	if len(replaced) > 0 {
		if err := w.store.exec(ctx, sql("drop_facts"), duck.Ints("files", replaced)); err != nil {
			return err
		}
	}
	if len(both) == 0 {
		return nil
	}
	return w.store.exec(ctx, sql("drop_provisional"), duck.Ints("files", both))
}
