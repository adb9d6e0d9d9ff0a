package queries

import (
	"context"
	"errors"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// Stamps returns the stamp of each path's latest generation. An imported file is
// no file of this machine, so its key is its origin, a NUL and its path.
func (s *Store) Stamps(ctx context.Context) (map[string]facts.Stamp, error) {
	stamps := map[string]facts.Stamp{}
	err := each(ctx, s, sql("stamps"), func(f *facts.File) {
		if f.ID > stamps[f.Path].ID {
			stamps[f.Path] = f.Stamp
		}
	})
	return stamps, err
}

// File returns one generation of a file.
func (s *Store) File(ctx context.Context, id int64) (facts.File, error) {
	return one[facts.File](ctx, s, "FROM files WHERE file_id = $file", duck.Int("file", id))
}

// Memory returns what a decoder needs to go on reading a file.
func (s *Store) Memory(ctx context.Context, file int64) (m facts.Memory, err error) {
	const ofFile = " WHERE thread_id BETWEEN $first AND $last"
	span := []duck.Param{duck.Int("first", facts.NewThreadID(file, 0)), duck.Int("last", facts.NewThreadID(file+1, 0)-1)}
	err = errors.Join(
		into(ctx, s, &m.Threads, "FROM threads"+ofFile, span...),
		into(ctx, s, &m.Turns, "FROM turns"+ofFile+" ORDER BY thread_id, turn", span...),
		into(ctx, s, &m.Calls, sql("seen_calls"), span...),
		into(ctx, s, &m.Records, "SELECT thread_id, record FROM events"+ofFile, span...),
	)
	return m, err
}
