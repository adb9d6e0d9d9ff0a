package duck

import (
	"context"
	"reflect"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// Each runs a query and calls visit for every row. Each column needs a field in
// T. The row is good until visit returns, and visit must not change it.
func Each[T any](ctx context.Context, c *Conn, query string, visit func(*T), params ...Param) error {
	return c.run(ctx, query, params, func(result *mapping.Result) error { return scan(result, visit) })
}

// All runs a query and returns its rows.
func All[T any](ctx context.Context, c *Conn, query string, params ...Param) (rows []T, err error) {
	err = c.run(ctx, query, params, func(result *mapping.Result) error {
		count := 0
		chunks(result, func(_ mapping.DataChunk, size int) { count += size })
		rows = make([]T, 0, count)
		return scan(result, func(row *T) { rows = append(rows, *row) })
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
		eachRow(result, columns, func(row int) {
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

func scan[T any](result *mapping.Result, visit func(*T)) error {
	columns, err := columnsOf[T](result)
	if err != nil {
		return err
	}
	record := new(T)
	eachRow(result, columns, func(row int) {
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
		columns[i], err = newColumn(fields, mapping.ColumnName(result, mapping.IdxT(i)), mapping.ColumnType(result, mapping.IdxT(i)))
	}
	return columns, err
}

// eachRow binds the columns to each chunk in turn, and visits its rows.
func eachRow(result *mapping.Result, columns []column, visit func(row int)) {
	chunks(result, func(chunk mapping.DataChunk, size int) {
		for i := range columns {
			columns[i].bind(mapping.DataChunkGetVector(chunk, mapping.IdxT(i)))
		}
		for row := range size {
			visit(row)
		}
	})
}

func chunks(result *mapping.Result, visit func(chunk mapping.DataChunk, size int)) {
	for i := range mapping.ResultChunkCount(*result) { //nolint:staticcheck // its successor is not in mapping, and could not go through a result twice
		chunk := mapping.ResultGetChunk(*result, i)
		visit(chunk, int(mapping.DataChunkGetSize(chunk)))
		mapping.DestroyDataChunk(&chunk)
	}
}
