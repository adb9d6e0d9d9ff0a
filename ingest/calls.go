package ingest

import (
	"context"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
)

// EachCall reads transcripts in order, and visits every call in them with its whole input,
// which the store does not keep. It stops when ctx is done.
func EachCall(ctx context.Context, sources []Source, visit func(facts.Invocation)) error {
	s := &syncer{once: true, tap: visit, emit: func(b *facts.Batch) error {
		claudecode.Recycle(b)
		return nil
	}}
	for _, src := range sources {
		if err := s.tolerate(src, s.read(ctx, src)); err != nil {
			return err
		}
	}
	return nil
}
