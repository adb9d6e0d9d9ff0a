package duck

import (
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Param is the value of $name in a statement.
type Param struct {
	name  string
	value func() mapping.Value
}

// Text is a VARCHAR.
func Text(name, s string) Param { return Param{name, func() mapping.Value { return text(s) }} }

// Int is a BIGINT.
func Int[T ~int | ~int64](name string, n T) Param {
	return Param{name, func() mapping.Value { return integer(n) }}
}

// Bool is a BOOLEAN.
func Bool(name string, b bool) Param {
	return Param{name, func() mapping.Value { return mapping.CreateBool(b) }}
}

// Time is a TIMESTAMP in UTC, or NULL for the zero time.
func Time(name string, t time.Time) Param {
	if t.IsZero() {
		return Param{name, mapping.CreateNullValue}
	}
	return Param{name, func() mapping.Value { return mapping.CreateTimestamp(mapping.NewTimestamp(t.UnixMicro())) }}
}

// Texts is a VARCHAR[].
func Texts[T ~string](name string, items []T) Param {
	return list(name, mapping.TypeVarchar, items, text)
}

// Ints is a BIGINT[].
func Ints[T ~int | ~int64](name string, items []T) Param {
	return list(name, mapping.TypeBigInt, items, integer)
}

func text[T ~string](s T) mapping.Value {
	valid := strings.ToValidUTF8(string(s), "\uFFFD")
	return mapping.CreateVarcharLength(valid, mapping.IdxT(len(valid)))
}

func integer[T ~int | ~int64](n T) mapping.Value { return mapping.CreateInt64(int64(n)) }

func list[T any](name string, kind mapping.Type, items []T, create func(T) mapping.Value) Param {
	return Param{name, func() mapping.Value {
		itemType := mapping.CreateLogicalType(kind)
		defer mapping.DestroyLogicalType(&itemType)
		values := make([]mapping.Value, len(items))
		for i, item := range items {
			values[i] = create(item)
			defer mapping.DestroyValue(&values[i])
		}
		return mapping.CreateListValue(itemType, values)
	}}
}
