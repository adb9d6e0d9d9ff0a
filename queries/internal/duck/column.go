package duck

import (
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// field is where a struct keeps a column. NULL reads as the zero value. The zero
// value is written as NULL if it is a time or a pointer, or the tag says ",null".
type field struct {
	offset   uintptr
	kind     reflect.Kind // Struct is time.Time, and Pointer is *int
	nullable bool
}

// fieldsOf returns the tagged fields of t and of the structs in it, the outermost
// of each name. Any other t is a row of one column, whose name does not matter.
func fieldsOf(t reflect.Type) map[string]field {
	if t.Kind() != reflect.Struct {
		return map[string]field{"": {kind: t.Kind()}}
	}
	fields := map[string]field{}
	for f := range t.Fields() {
		switch name, option, _ := strings.Cut(f.Tag.Get("db"), ","); {
		case name != "":
			fields[name] = field{f.Offset, f.Type.Kind(), option == "null"}
		case f.Type.Kind() == reflect.Struct:
			for name, inner := range fieldsOf(f.Type) {
				if _, taken := fields[name]; !taken {
					inner.offset += f.Offset
					fields[name] = inner
				}
			}
		}
	}
	return fields
}

// column pairs a field with a vector of a chunk.
type column struct {
	field
	sqlType mapping.Type
	vector  mapping.Vector
	cells   unsafe.Pointer
	valid   unsafe.Pointer // a bit for each row; nil if none is NULL
}

func newColumn(fields map[string]field, name string, sqlType mapping.Type) (column, error) {
	f, ok := fields[name]
	if !ok {
		f = fields[""]
	}
	switch f.kind {
	case reflect.Int, reflect.Int64, reflect.Pointer:
		ok = sqlType == mapping.TypeBigInt || sqlType == mapping.TypeInteger
	case reflect.Uint32:
		ok = sqlType == mapping.TypeUInteger
	case reflect.Float64:
		ok = sqlType == mapping.TypeDouble
	case reflect.Bool:
		ok = sqlType == mapping.TypeBoolean
	case reflect.String:
		ok = sqlType == mapping.TypeVarchar
	default:
		ok = f.kind == reflect.Struct && sqlType == mapping.TypeTimestamp
	}
	if !ok {
		return column{}, fmt.Errorf("no field fits the column %s", name)
	}
	return column{field: f, sqlType: sqlType}, nil
}

func (c *column) bind(vector mapping.Vector) {
	c.vector = vector
	c.cells = mapping.VectorGetData(vector)
	c.valid = mapping.VectorGetValidity(vector)
}

func cell[T any](c *column, row int) *T {
	return (*T)(unsafe.Add(c.cells, uintptr(row)*unsafe.Sizeof(*new(T))))
}

func (c *column) validity(row int) (word *uint64, bit uint64) {
	return (*uint64)(unsafe.Add(c.valid, row>>6*8)), 1 << (row & 63)
}

// varchar is duckdb_string_t. A text that fits in start and rest is kept there.
// Of a longer one, start has the first bytes and rest the address.
type varchar struct {
	length uint32
	start  [4]byte
	rest   uintptr
}

func (v *varchar) inline() *[12]byte { return (*[12]byte)(unsafe.Pointer(&v.start)) }

// view is good as long as the chunk is.
func (v *varchar) view() string {
	if v.length <= 12 {
		return unsafe.String(&v.start[0], v.length)
	}
	return unsafe.String(*(**byte)(unsafe.Pointer(&v.rest)), v.length)
}

// load copies a cell into its field of the struct at record. A text that is the
// same as the one in the field, which is that of the row before, is not copied again.
func (c *column) load(row int, record unsafe.Pointer) {
	to := unsafe.Add(record, c.offset)
	null := false
	if c.valid != nil {
		word, bit := c.validity(row)
		null = *word&bit == 0
	}
	switch c.kind {
	case reflect.String:
		if null {
			*(*string)(to) = ""
		} else if s := cell[varchar](c, row).view(); s != *(*string)(to) {
			*(*string)(to) = strings.Clone(s)
		}
	case reflect.Bool:
		*(*bool)(to) = !null && *cell[bool](c, row)
	case reflect.Uint32:
		*(*uint32)(to) = valueOf[uint32](c, row, null)
	case reflect.Float64:
		*(*float64)(to) = valueOf[float64](c, row, null)
	case reflect.Struct:
		*(*time.Time)(to) = time.Time{}
		if !null {
			*(*time.Time)(to) = time.UnixMicro(*cell[int64](c, row)).UTC()
		}
	case reflect.Pointer:
		*(**int64)(to) = nil
		if !null {
			*(**int64)(to) = new(c.integer(row, null))
		}
	default:
		*(*int64)(to) = c.integer(row, null) // DuckDB runs on 64-bit machines only, so this is an int too
	}
}

func (c *column) integer(row int, null bool) int64 {
	if c.sqlType == mapping.TypeInteger {
		return int64(valueOf[int32](c, row, null))
	}
	return valueOf[int64](c, row, null)
}

func valueOf[T any](c *column, row int, null bool) (value T) {
	if !null {
		value = *cell[T](c, row)
	}
	return value
}

// records is an array of structs.
type records struct {
	first unsafe.Pointer
	size  uintptr
}

func fieldOf[T any](c *column, from records, i int) T {
	return *(*T)(unsafe.Add(from.first, uintptr(i)*from.size+c.offset))
}

// store copies its field of n structs into the cells from row on.
func (c *column) store(row, n int, from records, texts *arena) {
	switch {
	case c.kind == reflect.String:
		c.storeTexts(row, n, from, texts)
	case c.kind == reflect.Bool:
		storeAs[bool](c, row, n, from)
	case c.kind == reflect.Float64:
		storeAs[float64](c, row, n, from)
	case c.kind == reflect.Struct:
		for i := range n {
			t := fieldOf[time.Time](c, from, i)
			*cell[int64](c, row+i) = t.UnixMicro()
			if t.IsZero() {
				c.setNull(row + i)
			}
		}
	case c.kind == reflect.Pointer:
		for i := range n {
			if p := fieldOf[*int64](c, from, i); p == nil {
				c.setNull(row + i)
			} else if c.sqlType == mapping.TypeInteger {
				*cell[int32](c, row+i) = int32(*p)
			} else {
				*cell[int64](c, row+i) = *p
			}
		}
	case c.sqlType == mapping.TypeBigInt:
		storeAs[int64](c, row, n, from)
	default:
		storeAs[int32](c, row, n, from) // of an int, the low half: DuckDB runs on little-endian machines only
	}
}

// storeAs is store for a field that has the type of its cell.
func storeAs[T comparable](c *column, row, n int, from records) {
	var zero T
	cells := unsafe.Slice(cell[T](c, row), n)
	for i := range cells {
		cells[i] = fieldOf[T](c, from, i)
	}
	for i := 0; c.nullable && i < n; i++ {
		if cells[i] == zero {
			c.setNull(row + i)
		}
	}
}

func (c *column) storeTexts(row, n int, from records, texts *arena) {
	cells := unsafe.Slice(cell[varchar](c, row), n)
	before := ""
	for i := range cells {
		s := fieldOf[string](c, from, i)
		switch {
		case s == "" && c.nullable:
			c.setNull(row + i)
		case s == before && s != "":
			cells[i] = cells[i-1]
		default:
			texts.put(&cells[i], s)
		}
		before = s
	}
}

// setNull gives a vector its bits only now, since DuckDB is quicker with one that has none.
func (c *column) setNull(row int) {
	if c.valid == nil {
		mapping.VectorEnsureValidityWritable(c.vector)
		c.bind(c.vector)
	}
	word, bit := c.validity(row)
	*word &^= bit
}
