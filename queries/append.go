package queries

import (
	"context"
	"errors"
	"slices"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// appenders has one for each table of facts.
type appenders []appender

type appender struct {
	table interface {
		Pending() int
		Flush() error
		Close()
	}
	add func(*facts.Batch)
}

func (s *Store) openAppenders(ctx context.Context) (to appenders, err error) {
	err = errors.Join(
		openAppender(ctx, s, &to, "files", func(b *facts.Batch) []facts.File { return []facts.File{b.File} }),
		openAppender(ctx, s, &to, "threads", func(b *facts.Batch) []facts.Thread { return b.Threads }),
		openAppender(ctx, s, &to, "turns", func(b *facts.Batch) []facts.Turn { return b.Turns }),
		openAppender(ctx, s, &to, "calls", func(b *facts.Batch) []facts.Call { return b.Calls }),
		openAppender(ctx, s, &to, "results", func(b *facts.Batch) []facts.Result { return b.Results }),
		openAppender(ctx, s, &to, "errors", func(b *facts.Batch) []facts.Error { return b.Errors }),
		openAppender(ctx, s, &to, "events", func(b *facts.Batch) []facts.Event { return b.Events }),
		openAppender(ctx, s, &to, "hook_runs", func(b *facts.Batch) []facts.HookRun { return b.Hooks }),
		openAppender(ctx, s, &to, "damage", func(b *facts.Batch) []facts.Damage { return b.Damage }),
	)
	if err != nil {
		to.close()
		return nil, err
	}
	return to, nil
}

func openAppender[T any](ctx context.Context, s *Store, to *appenders, table string, rows func(*facts.Batch) []T) error {
	a, err := duck.NewAppender[T](ctx, s.conn, "store", table)
	if err == nil {
		*to = append(*to, appender{a, func(b *facts.Batch) { a.Append(rows(b)...) }})
	}
	return err
}

func (to appenders) add(b *facts.Batch) {
	for _, a := range to {
		a.add(b)
	}
}

// anyHas reports whether some table has so many rows pending.
func (to appenders) anyHas(rows int) bool {
	return slices.ContainsFunc(to, func(a appender) bool { return a.table.Pending() >= rows })
}

// flush flushes the tables that have at least so many rows pending.
func (to appenders) flush(atLeast int) (err error) {
	for _, a := range to {
		if a.table.Pending() >= atLeast {
			err = errors.Join(err, a.table.Flush())
		}
	}
	return err
}

func (to appenders) close() {
	for _, a := range to {
		a.table.Close()
	}
}
