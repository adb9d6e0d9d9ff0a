package queries

import (
	"context"

	"bro-audit/internal/facts"
)

// Stamps returns the stamp of each path's latest generation.
func (s *Store) Stamps(ctx context.Context) (map[string]facts.Stamp, error) {
	stamps := map[string]facts.Stamp{}
	err := s.each(ctx, sql("stamps"), func(r *row) {
		if path, stamp := r.string(), scanStamp(r); stamp.ID > stamps[path].ID {
			stamps[path] = stamp
		}
	})
	return stamps, err
}

// File returns one generation of a file.
func (s *Store) File(ctx context.Context, id int64) (facts.File, error) {
	return one(ctx, s, sql("file"), func(r *row) facts.File {
		return facts.File{
			Stamp: scanStamp(r), Generation: r.int(), State: r.string(),
			Cursor: facts.Cursor{
				Offset: r.int64(), Lines: r.int(), Head: uint32(r.int64()), Tail: uint32(r.int64()), Sum: uint32(r.int64()),
			},
		}
	}, param("file", id))
}

// Memory returns what a decoder needs to go on reading a file.
func (s *Store) Memory(ctx context.Context, file int64) (m facts.Memory, err error) {
	first, last := int64(facts.NewThreadID(file, 0)), int64(facts.NewThreadID(file+1, 0))-1
	load := func(name string, visit func(*row)) {
		if err == nil {
			err = s.each(ctx, sql(name), visit, param("first", first), param("last", last))
		}
	}
	load("seen_threads", func(r *row) { m.Threads = append(m.Threads, scanThread(r)) })
	load("seen_turns", func(r *row) { m.Turns = append(m.Turns, scanTurn(r)) })
	load("seen_calls", func(r *row) {
		m.Calls = append(m.Calls, facts.SeenCall{CallKey: r.callKey(), Turn: r.int(), ToolUseID: r.string(), Tool: r.string(), Answered: r.bool()})
	})
	load("seen_records", func(r *row) { m.Records = append(m.Records, facts.SeenRecord{Thread: r.thread(), Record: r.int64()}) })
	return m, err
}
