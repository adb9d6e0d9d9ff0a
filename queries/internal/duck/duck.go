// Package duck moves Go structs into and out of DuckDB a chunk at a time, through
// the driver's package mapping, which is DuckDB's C API.
//
// database/sql boxes every value, and its appender calls into C for every text
// and every NULL. Here a cell is a load or a store in the chunk's own memory, laid
// out as duckdb.h documents it. A struct names its columns in `db` tags.
package duck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// DB is an engine with an empty database in memory.
type DB struct{ handle mapping.Database }

// Open starts an engine with some settings.
func Open(settings map[string]string) (*DB, error) {
	var config mapping.Config
	defer mapping.DestroyConfig(&config)
	mapping.CreateConfig(&config)
	for name, value := range settings {
		if mapping.SetConfig(config, name, value) == mapping.StateError {
			return nil, fmt.Errorf("the setting %s cannot be %q", name, value)
		}
	}
	db := &DB{}
	var message string
	if mapping.OpenExt("", &db.handle, config, &message) == mapping.StateError {
		return nil, errors.New(message)
	}
	return db, nil
}

// Close stops the engine, once its connections are closed.
func (db *DB) Close() { mapping.Close(&db.handle) }

// Conn is a connection, for one goroutine at a time.
type Conn struct{ handle mapping.Connection }

// Connect returns a new connection.
func (db *DB) Connect() (*Conn, error) {
	c := &Conn{}
	if mapping.Connect(db.handle, &c.handle) == mapping.StateError {
		return nil, errors.New("DuckDB refused a connection")
	}
	return c, nil
}

// Close ends the connection, and rolls back its transaction.
func (c *Conn) Close() { mapping.Disconnect(&c.handle) }

// Exec runs statements, giving each the parameters that it mentions.
func (c *Conn) Exec(ctx context.Context, statements string, params ...Param) error {
	return c.run(ctx, statements, params, func(*mapping.Result) error { return nil })
}

// run hands the result of the last statement to use.
func (c *Conn) run(ctx context.Context, statements string, params []Param, use func(*mapping.Result) error) error {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		mapping.Interrupt(c.handle)
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted // the connection must outlive that call
		}
	}()

	var parsed mapping.ExtractedStatements
	defer mapping.DestroyExtracted(&parsed)
	count := mapping.ExtractStatements(c.handle, statements, &parsed)
	if count == 0 {
		return errors.New(mapping.ExtractStatementsError(parsed))
	}
	for i := range count {
		if err := ctx.Err(); err != nil {
			return err
		}
		var result mapping.Result
		err := c.execute(parsed, i, params, &result)
		if err == nil && i == count-1 {
			err = use(&result)
		}
		mapping.DestroyResult(&result)
		if err != nil {
			return errors.Join(ctx.Err(), err)
		}
	}
	return nil
}

func (c *Conn) execute(parsed mapping.ExtractedStatements, i mapping.IdxT, params []Param, result *mapping.Result) error {
	var statement mapping.PreparedStatement
	defer mapping.DestroyPrepare(&statement)
	if mapping.PrepareExtractedStatement(c.handle, parsed, i, &statement) == mapping.StateError {
		return errors.New(mapping.PrepareError(statement))
	}
	for n := range mapping.NParams(statement) {
		name := mapping.ParameterName(statement, n+1)
		given := slices.IndexFunc(params, func(p Param) bool { return p.name == name })
		if given < 0 {
			return fmt.Errorf("the parameter $%s has no value", name)
		}
		value := params[given].value()
		mapping.BindValue(statement, n+1, value)
		mapping.DestroyValue(&value)
	}

	var pending mapping.PendingResult
	defer mapping.DestroyPending(&pending)
	if mapping.PendingPrepared(statement, &pending) == mapping.StateError {
		return errors.New(mapping.PendingError(pending))
	}
	if mapping.ExecutePending(pending, result) == mapping.StateError {
		return errors.New(mapping.ResultError(result))
	}
	return nil
}
