package ingest

import (
	"context"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
)

// Result is what came of a call.
type Result struct {
	Found bool   // the transcript has a result for it
	Error string // the start of its text, if it is an error
}

// EachCall reads transcripts in order, and visits every call in them with its whole input,
// which the store does not keep. It stops when ctx is done.
func EachCall(ctx context.Context, sources []Source, visit func(facts.Invocation)) error {
	_, err := CallsAndResults(ctx, sources, visit)
	return err
}

// CallsAndResults is EachCall, and also returns what came of the calls.
func CallsAndResults(
	ctx context.Context, sources []Source, visit func(facts.Invocation),
) (map[facts.CallKey]Result, error) {
	results := map[facts.CallKey]Result{}
	s := &syncer{once: true, tap: visit, emit: func(b *facts.Batch) error {
		for _, r := range b.Results {
			results[r.CallKey] = Result{Found: true}
		}
		for _, e := range b.Errors {
			results[e.CallKey] = Result{Found: true, Error: e.Text}
		}
		claudecode.Recycle(b)
		return nil
	}}
	for _, src := range sources {
		if err := s.tolerate(src, s.read(ctx, src)); err != nil {
			return nil, err
		}
	}
	return results, nil
}
