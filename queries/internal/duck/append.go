package duck

import (
	"context"
	"errors"
	"runtime"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Appender loads one table, within its connection's transaction. Its texts must be valid UTF-8.
type Appender[T any] struct {
	to      mapping.Appender
	chunk   mapping.DataChunk
	columns []column
	rows    int // in the chunk
	pending int // since the last Flush
	texts   arena
	err     error // the first
}

// NewAppender returns an Appender for a table of a catalog, each column of which
// needs a field in T. It must be closed.
func NewAppender[T any](ctx context.Context, c *Conn, catalog, table string) (*Appender[T], error) {
	a := &Appender[T]{}
	err := c.run(ctx, "FROM "+catalog+"."+table+" LIMIT 0", nil, func(result *mapping.Result) (err error) {
		a.columns, err = columnsOf[T](result)
		return err
	})
	if err != nil {
		return nil, err
	}
	if mapping.AppenderCreateExt(c.handle, catalog, "main", table, &a.to) == mapping.StateError {
		defer mapping.AppenderDestroy(&a.to)
		return nil, errors.New(mapping.AppenderError(a.to))
	}
	types := make([]mapping.LogicalType, len(a.columns))
	for i := range types {
		types[i] = mapping.CreateLogicalType(a.columns[i].sqlType)
		defer mapping.DestroyLogicalType(&types[i])
	}
	a.chunk = mapping.CreateDataChunk(types)
	a.reset()
	return a, nil
}

// Append adds rows. Flush reports whether DuckDB took them.
func (a *Appender[T]) Append(rows ...T) {
	room := int(mapping.VectorSize())
	a.pending += len(rows)
	for len(rows) > 0 {
		n := min(len(rows), room-a.rows)
		for i := range a.columns {
			a.columns[i].store(a.rows, n, records{unsafe.Pointer(&rows[0]), unsafe.Sizeof(rows[0])}, &a.texts)
		}
		if rows, a.rows = rows[n:], a.rows+n; a.rows == room {
			a.send()
		}
	}
}

// Pending returns how many rows are not in the table yet.
func (a *Appender[T]) Pending() int { return a.pending }

// Flush moves the rows into the table, and returns the first error that any met.
func (a *Appender[T]) Flush() error {
	if a.send(); a.pending > 0 && a.err == nil && mapping.AppenderFlush(a.to) == mapping.StateError {
		a.err = errors.New(mapping.AppenderError(a.to))
	}
	a.pending = 0
	return a.err
}

// Close drops the pending rows.
func (a *Appender[T]) Close() {
	mapping.AppenderClear(a.to) // or destroying it would flush them
	mapping.AppenderDestroy(&a.to)
	mapping.DestroyDataChunk(&a.chunk)
	a.texts.pinner.Unpin()
}

func (a *Appender[T]) reset() {
	mapping.DataChunkReset(a.chunk)
	for i := range a.columns {
		vector := mapping.DataChunkGetVector(a.chunk, mapping.IdxT(i))
		mapping.VectorEnsureValidityWritable(vector)
		a.columns[i].bind(vector)
	}
	a.rows, a.texts.block = 0, a.texts.block[:0]
}

// send has DuckDB copy the chunk, with its texts.
func (a *Appender[T]) send() {
	defer a.reset()
	mapping.DataChunkSetSize(a.chunk, mapping.IdxT(a.rows))
	if a.rows > 0 && a.err == nil && mapping.AppendDataChunk(a.to, a.chunk) == mapping.StateError {
		a.err = errors.New(mapping.AppenderError(a.to))
	}
}

// arena holds the texts that a chunk's cells point to.
type arena struct {
	block  []byte
	pinner runtime.Pinner
}

// varchar returns a cell with a copy of s.
func (a *arena) varchar(s string) varchar {
	v := varchar{length: uint32(len(s))}
	if copy(v.inline()[:], s) == len(s) {
		return v
	}
	if len(s) > cap(a.block)-len(a.block) { // the old block stays pinned for the cells that point into it
		a.block = make([]byte, 0, max(len(s), 2*cap(a.block), 16<<10))
		a.pinner.Pin(unsafe.SliceData(a.block))
	}
	a.block = append(a.block, s...)
	v.rest = uintptr(unsafe.Pointer(&a.block[len(a.block)-len(s)]))
	return v
}
