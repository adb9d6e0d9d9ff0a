// Package cores spreads many small jobs over the processor.
package cores

import (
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
		g.Go(func() (err error) {
			for i := int(taken.Add(1)) - 1; i < n && err == nil; i = int(taken.Add(1)) - 1 {
				if err = ctx.Err(); err == nil {
					err = job(ctx, i)
				}
			}
			return err
		})
	}
	return g.Wait()
}
