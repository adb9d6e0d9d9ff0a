package queries

import (
	"context"
	"os"
	"time"
)

// This file keeps memory flat however large the store is. DuckDB caches every block that it reads or
// writes, but syncs and questions go through the store in order, and seldom need a block again.

const (
	largeSize = 24 << 20              // a smaller store may stay in the cache whole
	cacheTime = 50 * time.Millisecond // how long questions may fill the cache before it is dropped
)

// checkpoint compresses the committed rows, and writes them to the file if there is one.
// The caller holds s.mu.
func (s *Store) checkpoint(ctx context.Context) error {
	if err := s.exec(ctx, "CHECKPOINT store"); err != nil {
		return err
	}
	if info, err := os.Stat(s.path); err == nil {
		s.large.Store(info.Size() > largeSize)
	}
	return s.dropCache(ctx)
}

// noteQuestion counts the time that a question took, and drops the cache of a large store now and then.
func (s *Store) noteQuestion(ctx context.Context, took time.Duration) error {
	if !s.large.Load() || s.cachedFor.Add(int64(took)) < int64(cacheTime) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cachedFor.Swap(0) < int64(cacheTime) { // Another question has just dropped it.
		return nil
	}
	return s.dropCache(ctx)
}

// dropCache sets a memory limit for a moment, which makes DuckDB drop the cached blocks above
// it, and return all that is free to the system. The caller holds s.mu.
func (s *Store) dropCache(ctx context.Context) error {
	conn, err := s.db.Connect() // An error on the Writer's connection would end its transaction.
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.Exec(ctx, "SET VARIABLE usual = current_setting('memory_limit')"); err != nil {
		return err
	}
	if s.path != "" {
		_ = conn.Exec(ctx, "SET memory_limit = '16MB'") // DuckDB refuses if more is in use, which costs only memory.
	}
	return conn.Exec(ctx, "SET memory_limit = getvariable('usual')")
}
