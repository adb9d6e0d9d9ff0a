package duck

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Each runs a query and calls visit for every row. Each column needs a field in
// T. The row is good until visit returns, and visit must not change it.
func Each[T any](ctx context.Context, c *Conn, query string, visit func(*T), params ...Param) error {
	return c.run(ctx, query, params, func(result *mapping.Result) error { return scan(result, chunks(result), visit) })
}

// All runs a query and returns its rows.
func All[T any](ctx context.Context, c *Conn, query string, params ...Param) (rows []T, err error) {
	err = c.run(ctx, query, params, func(result *mapping.Result) error {
		all := slices.Collect(chunks(result))
		count := 0
		for _, chunk := range all {
			count += int(mapping.DataChunkGetSize(chunk))
		}
		rows = make([]T, 0, count)
		return scan(result, slices.Values(all), func(row *T) { rows = append(rows, *row) })
	})
	return rows, err
}

// Table runs a query whose columns are all VARCHAR, whatever their names. NULL is "".
func Table(ctx context.Context, c *Conn, query string) (names []string, rows [][]string, err error) {
	err = c.run(ctx, query, nil, func(result *mapping.Result) error {
		columns, err := columnsOf[string](result)
		if err != nil {
			return err
		}
		for i := range columns {
			names = append(names, mapping.ColumnName(result, mapping.IdxT(i)))
		}
		eachRow(chunks(result), columns, func(row int) {
			texts := make([]string, len(columns))
			for i := range columns {
				columns[i].load(row, unsafe.Pointer(&texts[i]))
			}
			rows = append(rows, texts)
		})
		return nil
	})
	return names, rows, err
}

func scan[T any](result *mapping.Result, chunks iter.Seq[mapping.DataChunk], visit func(*T)) error {
	columns, err := columnsOf[T](result)
	if err != nil {
		eachRow(chunks, nil, func(int) {})
		return err
	}
	record := new(T)
	eachRow(chunks, columns, func(row int) {
		for i := range columns {
			columns[i].load(row, unsafe.Pointer(record))
		}
		visit(record)
	})
	return nil
}

func columnsOf[T any](result *mapping.Result) (columns []column, err error) {
	fields := fieldsOf(reflect.TypeFor[T]())
	columns = make([]column, mapping.ColumnCount(result))
	for i := 0; i < len(columns) && err == nil; i++ {
		at := mapping.IdxT(i)
		columns[i], err = newColumn(fields, mapping.ColumnName(result, at), mapping.ColumnType(result, at))
	}
	return columns, err
}

// eachRow binds the columns to each chunk in turn, visits its rows, and destroys it.
func eachRow(chunks iter.Seq[mapping.DataChunk], columns []column, visit func(row int)) {
	for chunk := range chunks {
		for i := range columns {
			columns[i].bind(mapping.DataChunkGetVector(chunk, mapping.IdxT(i)))
		}
		for row := range int(mapping.DataChunkGetSize(chunk)) {
			visit(row)
		}
		mapping.DestroyDataChunk(&chunk)
	}
}

func chunks(result *mapping.Result) iter.Seq[mapping.DataChunk] {
	return func(yield func(mapping.DataChunk) bool) {
		for chunk := mapping.FetchChunk(*result); chunk.Ptr != nil && yield(chunk); {
			chunk = mapping.FetchChunk(*result)
		}
	}
}
