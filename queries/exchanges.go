package queries

import (
	"context"

	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// Exchanges returns some calls with their results, in no order.
func (s *Store) Exchanges(ctx context.Context, keys []facts.CallKey) ([]facts.Exchange, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	threads, calls := make([]facts.ThreadID, len(keys)), make([]int, len(keys))
	for i, key := range keys {
		threads[i], calls[i] = key.Thread, key.Call
	}
	return all[facts.Exchange](ctx, s, including("chosen_calls", "exchanges"), duck.Ints("threads", threads), duck.Ints("calls", calls))
}
