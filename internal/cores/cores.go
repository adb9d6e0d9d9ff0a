// Package cores spreads many small jobs over the processor.
package cores

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each starts the jobs 0 to n-1 in order, up to the first error. Each core has one
// goroutine for all of its jobs, since a new one would have to grow its stack anew.
func Each(ctx context.Context, n int, job func(ctx context.Context, i int) error) error {
	g, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		g.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				if err := cmp.Or(job(ctx, i), ctx.Err()); err != nil {
					return err
				}
				runtime.Gosched() // the runtime polls a goroutine that runs on for 10 ms, at a cost of 3%
			}
			return nil
		})
	}
	return g.Wait()
}
