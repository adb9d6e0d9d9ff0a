// Package bulk gives rows to DuckDB's appender a chunk at a time.
//
// The driver's AppendRow boxes every value, and calls into C for every text and
// every NULL, which was over a tenth of an ingest. Here a cell is a store into
// the chunk's own memory, laid out as duckdb.h documents it.
package bulk

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Appender loads one table, within its connection's transaction. A row is a call
// of Row, then one call for each column in the table's order. A value that does
// not fit its column's type is a bug, and panics.
type Appender struct {
	to      mapping.Appender
	chunk   mapping.DataChunk
	columns []column
	room    int // rows in a chunk
	row     int // being filled; -1 in an empty chunk
	next    int // column

	texts  []byte // that the chunk's cells point into
	pinner runtime.Pinner
	err    error // the first
}

type column struct {
	kind  mapping.Type
	cells unsafe.Pointer
	valid []uint64 // a bit for each row
}

// New returns an Appender for a table of a catalog. It must be closed.
func New(conn *duckdb.Conn, catalog, table string) (*Appender, error) {
	a := &Appender{room: duckdb.GetDataChunkCapacity()}
	if mapping.AppenderCreateExt(handle(conn), catalog, "main", table, &a.to) == mapping.StateError {
		defer mapping.AppenderDestroy(&a.to)
		return nil, errors.New(mapping.AppenderError(a.to))
	}
	types := make([]mapping.LogicalType, mapping.AppenderColumnCount(a.to))
	for i := range types {
		types[i] = mapping.AppenderColumnType(a.to, mapping.IdxT(i))
		defer mapping.DestroyLogicalType(&types[i])
		a.columns = append(a.columns, column{kind: mapping.GetTypeId(types[i])})
	}
	a.chunk = mapping.CreateDataChunk(types)
	a.reset()
	return a, nil
}

// handle returns the C API's name for conn, which the driver does not export.
func handle(conn *duckdb.Conn) mapping.Connection {
	return mapping.Connection{Ptr: reflect.ValueOf(conn).Elem().FieldByName("conn").FieldByName("Ptr").UnsafePointer()}
}

func (a *Appender) reset() {
	mapping.DataChunkReset(a.chunk)
	for i := range a.columns {
		vector := mapping.DataChunkGetVector(a.chunk, mapping.IdxT(i))
		mapping.VectorEnsureValidityWritable(vector)
		a.columns[i].cells = mapping.VectorGetData(vector)
		a.columns[i].valid = unsafe.Slice((*uint64)(mapping.VectorGetValidity(vector)), a.room/64)
	}
	a.row, a.next, a.texts = -1, len(a.columns), a.texts[:0]
}

// Row starts a row.
func (a *Appender) Row() *Appender {
	if a.endRow(); a.row+1 == a.room {
		a.send()
		a.reset()
	}
	a.row, a.next = a.row+1, 0
	return a
}

func (a *Appender) endRow() {
	if a.next != len(a.columns) {
		panic(fmt.Sprintf("bulk: a row has %d of %d columns", a.next, len(a.columns)))
	}
}

// send has DuckDB copy the chunk, with its texts.
func (a *Appender) send() {
	mapping.DataChunkSetSize(a.chunk, mapping.IdxT(a.row+1))
	if a.row >= 0 && a.err == nil && mapping.AppendDataChunk(a.to, a.chunk) == mapping.StateError {
		a.err = errors.New(mapping.AppenderError(a.to))
	}
}

// Close moves the rows into the table, and returns the first error that any met.
func (a *Appender) Close() error {
	a.endRow()
	if a.send(); a.err == nil && mapping.AppenderFlush(a.to) == mapping.StateError {
		a.err = errors.New(mapping.AppenderError(a.to))
	}
	mapping.AppenderClear(a.to) // or destroying it would try again
	mapping.AppenderDestroy(&a.to)
	mapping.DestroyDataChunk(&a.chunk)
	if a.pinner.Unpin(); cap(a.texts) > 0 {
		textBlocks.Put(new(a.texts[:0]))
	}
	return a.err
}

// cell returns the next cell, whose column must be of a kind that is stored as a T.
func cell[T any](a *Appender, kind mapping.Type) *T {
	c := &a.columns[a.next]
	if c.kind != kind {
		panic("bulk: a value does not fit its column's type")
	}
	a.next++
	return &unsafe.Slice((*T)(c.cells), a.room)[a.row]
}

// Null adds NULL, to a column of any type.
func (a *Appender) Null() *Appender {
	a.columns[a.next].valid[a.row/64] &^= 1 << (a.row % 64)
	a.next++
	return a
}

// Bool adds a BOOLEAN.
func (a *Appender) Bool(b bool) *Appender {
	*cell[bool](a, mapping.TypeBoolean) = b
	return a
}

// Int adds an INTEGER or a BIGINT.
func (a *Appender) Int(n int) *Appender {
	if a.columns[a.next].kind != mapping.TypeInteger {
		return a.Int64(int64(n))
	}
	*cell[int32](a, mapping.TypeInteger) = int32(n)
	return a
}

// Int64 adds a BIGINT.
func (a *Appender) Int64(n int64) *Appender {
	*cell[int64](a, mapping.TypeBigInt) = n
	return a
}

// Uint32 adds a UINTEGER.
func (a *Appender) Uint32(n uint32) *Appender {
	*cell[uint32](a, mapping.TypeUInteger) = n
	return a
}

// Time adds a TIMESTAMP in UTC, or NULL for the zero time.
func (a *Appender) Time(t time.Time) *Appender {
	if t.IsZero() {
		return a.Null()
	}
	*cell[int64](a, mapping.TypeTimestamp) = t.UnixMicro()
	return a
}

// varchar is duckdb_string_t. A text that fits in start and rest is kept there.
// Of a longer one, start has the first bytes and rest the address.
type varchar struct {
	length uint32
	start  [4]byte
	rest   uintptr
}

// Text adds a VARCHAR, which must be valid UTF-8.
func (a *Appender) Text(s string) *Appender {
	v := cell[varchar](a, mapping.TypeVarchar)
	*v = varchar{length: uint32(len(s))}
	if inline := (*[12]byte)(unsafe.Pointer(&v.start)); copy(inline[:], s) == len(s) {
		return a
	}
	if len(s) > cap(a.texts)-len(a.texts) { // the old block stays pinned for the cells that point into it
		a.texts = textBlock(max(len(s), 2*cap(a.texts), 16<<10))
		a.pinner.Pin(unsafe.SliceData(a.texts))
	}
	a.texts = append(a.texts, s...)
	v.rest = uintptr(unsafe.Pointer(&a.texts[len(a.texts)-len(s)]))
	return a
}

// textBlocks has the last block of each closed Appender, for the next ones.
var textBlocks sync.Pool

func textBlock(size int) []byte {
	if block, ok := textBlocks.Get().(*[]byte); ok && cap(*block) >= size {
		return *block
	}
	return make([]byte, 0, size)
}

// TextOrNull is Text, but adds NULL for an empty one.
func (a *Appender) TextOrNull(s string) *Appender {
	if s == "" {
		return a.Null()
	}
	return a.Text(s)
}
