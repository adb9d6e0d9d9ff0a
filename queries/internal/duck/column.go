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
	cells   unsafe.Pointer
	valid   *uint64 // a bit for each row; nil if none is NULL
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
	c.cells, c.valid = mapping.VectorGetData(vector), (*uint64)(mapping.VectorGetValidity(vector))
}

func cell[T any](c *column, row int) *T { return &unsafe.Slice((*T)(c.cells), row+1)[row] }

func (c *column) validity(row int) (word *uint64, bit uint64) {
	return &unsafe.Slice(c.valid, row/64+1)[row/64], 1 << (row % 64)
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
	to, null := unsafe.Add(record, c.offset), false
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
		if *(*time.Time)(to) = (time.Time{}); !null {
			*(*time.Time)(to) = time.UnixMicro(*cell[int64](c, row)).UTC()
		}
	case reflect.Pointer:
		if *(**int64)(to) = nil; !null {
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

// store copies its field of the struct at record into a cell.
func (c *column) store(row int, record unsafe.Pointer, texts *arena) {
	from, null := unsafe.Add(record, c.offset), false
	switch c.kind {
	case reflect.String:
		s, v := *(*string)(from), cell[varchar](c, row)
		if *v, null = (varchar{length: uint32(len(s))}), c.nullable && s == ""; copy(v.inline()[:], s) < len(s) {
			v.rest = texts.add(s)
		}
	case reflect.Bool:
		*cell[bool](c, row) = *(*bool)(from)
	case reflect.Uint32:
		*cell[uint32](c, row) = *(*uint32)(from)
	case reflect.Float64:
		*cell[float64](c, row), null = *(*float64)(from), c.nullable && *(*float64)(from) == 0
	case reflect.Struct:
		*cell[int64](c, row), null = (*time.Time)(from).UnixMicro(), (*time.Time)(from).IsZero()
	case reflect.Pointer:
		if null = *(**int64)(from) == nil; !null {
			c.setInteger(row, **(**int64)(from))
		}
	default:
		c.setInteger(row, *(*int64)(from))
		null = c.nullable && *(*int64)(from) == 0
	}
	if null {
		word, bit := c.validity(row)
		*word &^= bit
	}
}

func (c *column) setInteger(row int, n int64) {
	if c.sqlType == mapping.TypeInteger {
		*cell[int32](c, row) = int32(n)
	} else {
		*cell[int64](c, row) = n
	}
}
