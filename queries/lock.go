package queries

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"bro-audit/internal/lazy"
)

// This file takes and releases the lock on a store's file, which DuckDB holds while the file is attached.

// ErrLocked means that another process held the store for longer than Options.Wait.
var ErrLocked = errors.New("is in use")

// Writable reports whether s holds the write lock.
func (s *Store) Writable() bool { return s.writable }

// Acquire trades the read lock for the write lock. Another process can change
// the store in between.
func (s *Store) Acquire(ctx context.Context) error {
	if s.writable {
		return nil
	}
	if err := s.detach(ctx); err != nil {
		return err
	}
	if err := s.exec(ctx, quickCompression); err != nil {
		return err
	}
	return s.attach(ctx, true)
}

// attach takes the lock, waiting for whoever has it.
func (s *Store) attach(ctx context.Context, write bool) error {
	err := s.whileLocked(ctx, s.path, func() error { return s.tryAttach(ctx, write) })
	if errors.Is(err, errNoStore) {
		return notOurs(s.path)
	}
	s.writable = write && err == nil
	return err
}

func (s *Store) detach(ctx context.Context) error {
	s.closeReaders()
	return s.exec(ctx, "USE memory; DETACH store")
}

// whileLocked tries to attach a store for as long as another process holds it, up to Options.Wait.
func (s *Store) whileLocked(ctx context.Context, path string, attach func() error) error {
	start := time.Now()
	tell := s.opts.Waiting
	for {
		err := attach()
		switch {
		case err == nil:
			return nil
		case !isLocked(err):
			return fmt.Errorf("opening the store %s: %w", path, err)
		case s.opts.Wait == 0:
			return fmt.Errorf("the store %s %w: %s holds it", path, ErrLocked, holderIn(err))
		case time.Since(start) >= s.opts.Wait:
			return fmt.Errorf("the store %s %w: %s still holds it after %s; "+
				"end that process, or allow more with --lock-wait",
				path, ErrLocked, holderIn(err), s.opts.Wait)
		case tell != nil && time.Since(start) > 2*time.Second:
			tell(holderIn(err))
			tell = nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5*time.Millisecond + rand.N(30*time.Millisecond)):
		}
	}
}

var lockHolder = lazy.Regexp(`(?:Conflicting lock is held|File is already open) in\s+(.*?\(PID \d+\)|PID \d+)`)

// holderIn returns the process that DuckDB's error about a lock names.
func holderIn(err error) string {
	if m := lockHolder().FindStringSubmatch(err.Error()); m != nil {
		return m[1]
	}
	return "another process"
}

func (s *Store) tryAttach(ctx context.Context, write bool) error {
	before, err := checkHeader(s.path, write)
	if err != nil {
		return err
	}
	path, err := s.attachPath()
	if err != nil {
		return err
	}
	options := "READ_ONLY"
	if write {
		options = writeOptions
		if err := s.absorbLog(ctx, path); err != nil {
			return err
		}
	}
	if err := s.execAll(ctx, attachSQL(path, "store", options), useStore); err != nil {
		return err
	}
	s.large.Store(before.Size() > largeSize)
	if !wasReplaced(s.path, before) {
		return nil
	}
	// Forget has put another file in its place, and a lock on the old one guards nothing.
	if err := s.detach(ctx); err != nil {
		return err
	}
	return s.tryAttach(ctx, write)
}

// absorbLog takes in a write-ahead log that another program left, or what a power
// cut left of one. With such a file beside it, a checkpoint under writeOptions crashes.
func (s *Store) absorbLog(ctx context.Context, path string) error {
	if _, err := os.Stat(path + ".wal"); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := s.exec(ctx, attachSQL(path, "logged", "READ_WRITE")); err != nil {
		return fmt.Errorf("with its log %s.wal: %w", s.path, err)
	}
	err := s.exec(ctx, "CHECKPOINT logged")
	if err == nil { // All that could be read of the log is in the store now.
		err = removeIfThere(path + ".wal")
	}
	return errors.Join(err, s.exec(ctx, "DETACH logged"))
}
