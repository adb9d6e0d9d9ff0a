package queries

import (
	"errors"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/bulk"
)

// tables has an appender for each table of facts.
type tables struct {
	files, threads, turns, calls, results, errs, events, damage *bulk.Appender

	opened []*bulk.Appender
}

func newTables(s *Store) (to *tables, err error) {
	to = &tables{}
	open := func(table string) (a *bulk.Appender) {
		if err == nil {
			if a, err = bulk.New(s.conn, "store", table); err == nil {
				to.opened = append(to.opened, a)
			}
		}
		return a
	}
	to.files, to.threads, to.turns, to.calls = open("files"), open("threads"), open("turns"), open("calls")
	to.results, to.errs, to.events, to.damage = open("results"), open("errors"), open("events"), open("damage")
	if err != nil {
		return nil, errors.Join(err, to.close())
	}
	return to, nil
}

func (to *tables) add(b *facts.Batch) {
	f, c := b.File, b.File.Cursor
	to.files.Row().Int64(f.ID).Text(f.Path).Int(f.Generation).Text(string(f.Format)).Int(f.Extractor).
		Int64(f.Size).Int64(f.Modified).Int64(c.Offset).Int(c.Lines).
		Uint32(c.Head).Uint32(c.Tail).Uint32(c.Sum).Bool(f.Incomplete).Text(f.State)
	for _, t := range b.Threads {
		to.threads.Row().Int64(int64(t.ID)).Int64(f.ID).Text(t.SessionID).Text(t.AgentID).Text(t.SpawnID).
			Text(t.Project).Text(t.Plugins).Time(t.Start).Time(t.End).
			Int(t.Turns).Int(t.Calls).Text(string(t.Ending)).Bool(t.Interrupted)
	}
	for _, t := range b.Turns {
		row := to.turns.Row().Int64(int64(t.Thread)).Int(t.Turn).Text(t.MessageID).Int(t.Line).Time(t.Time).
			Text(t.Model).Text(t.Version).Text(t.Branch)
		if t.Context > 0 {
			row.Int(t.Context)
		} else {
			row.Null() // so that an average passes over it
		}
		row.Int(t.Size).Int(t.Calls)
	}
	for _, c := range b.Calls {
		callRow(to.calls, c.CallKey).Int(c.Turn).Int(c.Line).Time(c.Time).
			Text(c.ToolUseID).Text(c.Tool).Text(c.Cwd).TextOrNull(c.Path).TextOrNull(c.Command).TextOrNull(c.Args).
			Int64(c.InputHash).Int(c.InputSize).TextOrNull(c.FrontType)
	}
	for _, r := range b.Results {
		callRow(to.results, r.CallKey).Int(r.Line).Int(r.Size).Bool(r.IsError).
			TextOrNull(r.FrontType).TextOrNull(r.Paths).TextOrNull(r.AgentID).TextOrNull(r.OrphanID)
	}
	for _, e := range b.Errors {
		d := e.Denial
		callRow(to.errs, e.CallKey).Int(e.Turn).Int(e.Line).Time(e.Time).
			Text(e.ToolUseID).TextOrNull(e.Tool).TextOrNull(e.MessageID).TextOrNull(e.Version).Text(e.Text).
			TextOrNull(d.Kind).TextOrNull(d.Decision).TextOrNull(d.Source).TextOrNull(d.Reason).TextOrNull(d.RefusedBy)
	}
	for _, e := range b.Events {
		callRow(to.events, e.CallKey).Int(e.Turn).Int(e.Line).Time(e.Time).
			Text(string(e.Kind)).Int(e.Amount).TextOrNull(e.Ref).TextOrNull(e.Detail).Int64(e.Record)
	}
	for _, d := range b.Damage {
		to.damage.Row().Int64(int64(d.Thread)).Int64(f.ID).Int(d.Line).Text(d.Message)
	}
}

// callRow starts a row of a table whose first columns are thread_id and call.
func callRow(to *bulk.Appender, key facts.CallKey) *bulk.Appender {
	return to.Row().Int64(int64(key.Thread)).Int(key.Call)
}

func (to *tables) close() (err error) {
	for _, a := range to.opened {
		err = errors.Join(err, a.Close())
	}
	return err
}
