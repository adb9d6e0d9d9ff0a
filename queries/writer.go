package queries

import (
	"context"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

const (
	flushRows  = 8 << 10   // a table gathers so many rows, half a row group, before they go to DuckDB
	commitRows = 384 << 10 // a transaction has so many rows, from about 1.2 GB of transcripts
)

// Writer saves batches. The rows of a batch and its cursor are saved together
// or not at all. After an error, its store can only be closed.
//
// Transactions are large because DuckDB copies the rows of a small one again when
// it commits, while it adopts whole row groups as they are.
type Writer struct {
	store     *Store
	continued []int64        // files whose provisional rows must be deleted before the next flush
	replaced  []int64        // files all of whose rows must be deleted before it
	unflushed map[int64]bool // files that may have rows which DuckDB has not got yet
	rows      int            // how many the open transaction has
}

// NewWriter returns a Writer for a store that is Writable.
func (s *Store) NewWriter() *Writer { return &Writer{store: s, unflushed: map[int64]bool{}} }

// Add appends a batch.
func (w *Writer) Add(ctx context.Context, b *facts.Batch) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	return w.store.saveError(w.add(ctx, b))
}

// Close shows every batch to questions. It makes them durable too, unless Options.SaveOnClose puts that off.
func (w *Writer) Close(ctx context.Context) error {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if w.store.tables == nil {
		return nil
	}
	if w.store.path == "" || w.store.opts.SaveOnClose { // In memory, to compress the last rows would only take time.
		err := w.commit(ctx)
		w.store.unsaved = err == nil
		return w.store.saveError(err)
	}
	return w.store.saveError(w.save(ctx))
}

func (w *Writer) add(ctx context.Context, b *facts.Batch) error {
	if err := w.prepareFor(ctx, b); err != nil {
		return err
	}
	switch b.Mode {
	case facts.Continue:
		w.continued = append(w.continued, b.File.ID)
	case facts.Replace:
		w.replaced = append(w.replaced, b.File.ID)
	case facts.Create:
	}
	w.store.tables.add(b)
	w.unflushed[b.File.ID] = true
	w.rows += b.Rows()
	if !w.store.tables.anyHas(flushRows) {
		return nil
	}
	return w.flush(ctx, flushRows)
}

// prepareFor leaves a transaction open that can take b.
func (w *Writer) prepareFor(ctx context.Context, b *facts.Batch) error {
	switch {
	case w.store.tables == nil:
		return w.begin(ctx)
	case w.rows >= commitRows:
		if err := w.save(ctx); err != nil {
			return err
		}
		return w.begin(ctx)
	case w.unflushed[b.File.ID]: // The batch replaces some of those rows, which only DuckDB can delete.
		return w.flushAll(ctx)
	}
	return nil
}

func (w *Writer) begin(ctx context.Context) (err error) {
	if err := w.store.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	w.store.tables, err = w.store.openAppenders(ctx)
	return err
}

func (w *Writer) save(ctx context.Context) error {
	if err := w.commit(ctx); err != nil {
		return err
	}
	return w.store.checkpoint(ctx)
}

func (w *Writer) commit(ctx context.Context) error {
	if err := w.flushAll(ctx); err != nil {
		return err
	}
	w.store.tables.close()
	w.store.tables = nil
	w.rows = 0
	return w.store.exec(ctx, "COMMIT")
}

func (w *Writer) flushAll(ctx context.Context) error {
	clear(w.unflushed)
	return w.flush(ctx, 0)
}

// flush deletes the stored rows that the appended batches have again. Then it flushes
// the tables that have at least so many rows pending.
func (w *Writer) flush(ctx context.Context, atLeast int) error {
	if len(w.replaced) > 0 {
		if err := w.store.exec(ctx, sql("drop_facts"), duck.Ints("files", w.replaced)); err != nil {
			return err
		}
	}
	if files := slices.Concat(w.replaced, w.continued); len(files) > 0 {
		if err := w.store.exec(ctx, sql("drop_provisional"), duck.Ints("files", files)); err != nil {
			return err
		}
	}
	w.replaced, w.continued = nil, nil
	return w.store.tables.flush(atLeast)
}
