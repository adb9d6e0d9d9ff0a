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
	conn           *Conn
	catalog, table string
	columns        []column
	types          []mapping.LogicalType
	chunks         []mapping.DataChunk // used again after each Flush
	pending        int                 // the rows in them
	texts          arena
}

// NewAppender returns an Appender for a table, each column of which needs a field in T. It must be closed.
func NewAppender[T any](ctx context.Context, c *Conn, catalog, table string) (*Appender[T], error) {
	a := &Appender[T]{conn: c, catalog: catalog, table: table}
	err := c.run(ctx, "FROM "+catalog+"."+table+" LIMIT 0", nil, func(result *mapping.Result) (err error) {
		a.columns, err = columnsOf[T](result)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range a.columns {
		a.types = append(a.types, mapping.CreateLogicalType(a.columns[i].sqlType))
	}
	return a, nil
}

var chunkRows = int(mapping.VectorSize())

// Append adds rows, for the next Flush.
func (a *Appender[T]) Append(rows ...T) {
	for len(rows) > 0 {
		at := a.pending % chunkRows
		if at == 0 {
			a.startChunk(a.pending / chunkRows)
		}
		n := min(len(rows), chunkRows-at)
		for i := range a.columns {
			a.columns[i].store(at, n, records{unsafe.Pointer(&rows[0]), unsafe.Sizeof(rows[0])}, &a.texts)
		}
		rows = rows[n:]
		a.pending += n
	}
}

func (a *Appender[T]) startChunk(n int) {
	if n == len(a.chunks) {
		a.chunks = append(a.chunks, mapping.CreateDataChunk(a.types))
	}
	mapping.DataChunkReset(a.chunks[n])
	mapping.DataChunkSetSize(a.chunks[n], mapping.IdxT(chunkRows))
	for i := range a.columns {
		a.columns[i].bind(mapping.DataChunkGetVector(a.chunks[n], mapping.IdxT(i)))
	}
}

// Pending returns how many rows are not in the table yet.
func (a *Appender[T]) Pending() int { return a.pending }

// Flush moves the rows into the table.
func (a *Appender[T]) Flush() error {
	if a.pending == 0 {
		return nil
	}
	last := (a.pending - 1) / chunkRows
	mapping.DataChunkSetSize(a.chunks[last], mapping.IdxT(a.pending-last*chunkRows))
	err := a.insert(a.chunks[:last+1])
	a.pending = 0
	a.texts.block = a.texts.block[:0]
	return err
}

func (a *Appender[T]) insert(chunks []mapping.DataChunk) error {
	var to mapping.Appender
	defer mapping.AppenderDestroy(&to)
	state := mapping.AppenderCreateExt(a.conn.handle, a.catalog, "main", a.table, &to)
	for i := 0; i < len(chunks) && state == mapping.StateSuccess; i++ {
		state = mapping.AppendDataChunk(to, chunks[i])
	}
	if state == mapping.StateError || mapping.AppenderFlush(to) == mapping.StateError {
		return errors.New(mapping.AppenderError(to))
	}
	return nil
}

// Close drops the pending rows.
func (a *Appender[T]) Close() {
	for i := range a.chunks {
		mapping.DestroyDataChunk(&a.chunks[i])
	}
	for i := range a.types {
		mapping.DestroyLogicalType(&a.types[i])
	}
	a.texts.pinner.Unpin()
}

// arena holds the texts that the chunks' cells point to.
type arena struct {
	block  []byte
	pinner runtime.Pinner
}

// put gives a cell a copy of s.
func (a *arena) put(v *varchar, s string) {
	*v = varchar{length: uint32(len(s))}
	if len(s) <= len(v.inline()) {
		copy(v.inline()[:], s)
		return
	}
	if len(s) > cap(a.block)-len(a.block) { // The old block stays pinned for the cells that point into it.
		a.block = make([]byte, 0, max(len(s), 2*cap(a.block), 16<<10))
		a.pinner.Pin(unsafe.SliceData(a.block))
	}
	a.block = append(a.block, s...)
	copy(v.start[:], s[:len(v.start)])
	v.rest = uintptr(unsafe.Pointer(&a.block[len(a.block)-len(s)]))
}
