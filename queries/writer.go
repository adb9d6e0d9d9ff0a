package queries

import (
	"context"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

const (
	flushRows  = 8 << 10   // that a table gathers for a flush, which has a price of its own: half a row group
	commitRows = 384 << 10 // in one transaction, not yet durable: from about 1.2 GB of transcripts
)

// Writer saves batches. The rows of a batch and its cursor are saved together
// or not at all. After an error, its store can only be closed.
//
// Transactions are large because DuckDB copies the rows of a small one again when
// it commits, while it adopts whole row groups as they are.
type Writer struct {
	store     *Store
	continued []int64        // files whose provisional rows must go before the next flush
	replaced  []int64        // files all of whose rows must
	files     map[int64]bool // that may have rows which are not flushed
	rows      int            // in the open transaction
	long      bool           // it has had more than one
}

// NewWriter returns a Writer for a store that is Writable.
func (s *Store) NewWriter() *Writer { return &Writer{store: s, files: map[int64]bool{}} }

// Add appends a batch.
func (w *Writer) Add(ctx context.Context, b *facts.Batch) (err error) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	return w.store.saveError(w.add(ctx, b))
}

func (w *Writer) add(ctx context.Context, b *facts.Batch) (err error) {
	switch {
	case w.rows >= commitRows:
		if err = w.commit(ctx); err == nil {
			err, w.long = w.store.shrink(ctx), true
		}
	case w.files[b.File.ID]: // b takes the place of some of those rows
		err = w.flushAll(ctx)
	}
	if err == nil && w.store.tables == nil {
		if err = w.store.exec(ctx, "BEGIN"); err == nil {
			w.store.tables, err = w.store.openAppenders(ctx)
		}
	}
	switch b.Mode {
	case facts.Continue:
		w.continued = append(w.continued, b.File.ID)
	case facts.Replace:
		w.replaced = append(w.replaced, b.File.ID)
	case facts.Create:
	}
	if err == nil && slices.ContainsFunc(w.store.tables, func(a appender) bool { return a.table.Pending()+b.Rows() >= flushRows }) {
		err = w.makeRoom(ctx)
	}
	if err != nil {
		return err
	}
	w.store.tables.add(b)
	w.files[b.File.ID], w.rows = true, w.rows+b.Rows()
	return w.store.tables.flush(ctx, flushRows)
}

// Close makes every batch durable.
func (w *Writer) Close(ctx context.Context) error {
	if err := w.Commit(ctx); err != nil {
		return err
	}
	return w.store.Save(ctx)
}

// Commit shows the batches so far to questions. They are durable once the store is saved.
func (w *Writer) Commit(ctx context.Context) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if w.store.tables == nil {
		return nil
	}
	err := w.commit(ctx)
	if err == nil && w.long { // to judge so much takes room too
		w.store.large.Store(true)
		err = w.store.shrink(ctx)
	}
	return w.store.saveError(err)
}

func (w *Writer) flushAll(ctx context.Context) error {
	if err := w.makeRoom(ctx); err != nil {
		return err
	}
	clear(w.files)
	return w.store.tables.flush(ctx, 0)
}

func (w *Writer) commit(ctx context.Context) error {
	err := w.flushAll(ctx)
	w.store.tables.close()
	if w.store.tables, w.rows = nil, 0; err != nil {
		return err
	}
	w.store.unsaved.Store(true)
	// All wait for a commit, so it leaves the last rows for the checkpoint to compress.
	return w.store.exec(ctx, "SET enable_optimistic_write = false; COMMIT; RESET enable_optimistic_write")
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
