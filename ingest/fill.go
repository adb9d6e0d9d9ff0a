package ingest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"bro-audit/queries"
)

var errTaken = errors.New("another process has written to the store")

// Fill is Sync for a store that does not exist yet. One decoder calls create, at most once, while the others go on.
func Fill(ctx context.Context, create func() (*queries.Store, error), list *Listing, progress func(done, total int64)) (*Summary, error) {
	create = sync.OnceValues(create)
	// If another process gets there first, the files are read again, which a pipe cannot be.
	if len(list.Sources) > 0 && !slices.ContainsFunc(list.Sources, func(src Source) bool { return src.pipe }) {
		s := newSyncer(nil, list, progress)
		err := s.load(ctx, s.stale(list), func() (err error) {
			if s.store, err = create(); err != nil {
				return err
			}
			return acquireEmpty(ctx, s.store)
		})
		if err == nil {
			return &s.summary, s.tally(list)
		} else if !errors.Is(err, errTaken) {
			return nil, err
		}
	}
	store, err := create()
	if err != nil {
		return nil, err
	}
	return Sync(ctx, store, list, progress)
}

// acquireEmpty takes the write lock of a store that has neither read nor forgotten anything.
func acquireEmpty(ctx context.Context, store *queries.Store) error {
	if err := store.Acquire(ctx); err != nil {
		return err
	}
	stamps, err := store.Stamps(ctx)
	if err != nil {
		return err
	}
	forgotten, err := store.Forgotten(ctx)
	if err == nil && (len(stamps)+len(forgotten.Sessions) > 0 || !forgotten.Before.IsZero()) {
		return errTaken
	}
	return err
}
