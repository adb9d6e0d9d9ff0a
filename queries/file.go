package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// This file recognises, creates and rewrites a store's file.

var errNoStore = errors.New("it is no DuckDB file")

// IsStoreFile reports whether path is a DuckDB file, as a store is. It must not be asked of
// a store that is open: closing any descriptor of a file drops the process's locks on it.
func IsStoreFile(path string) bool {
	_, err := checkHeader(path, false)
	return err == nil
}

// checkHeader keeps DuckDB away from other files, some of which it would import. It opens the file
// as DuckDB will, so that a missing permission is not taken for a lock.
func checkHeader(path string, write bool) (fs.FileInfo, error) {
	access := os.O_RDONLY
	if write {
		access = os.O_RDWR
	}
	f, err := os.OpenFile(path, access, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var header [12]byte
	if _, err := io.ReadFull(f, header[:]); err != nil || string(header[8:]) != "DUCK" {
		return nil, errNoStore
	}
	return f.Stat()
}

func notOurs(path string) error {
	return fmt.Errorf("%s is not a bro-audit store, and was left as it is; "+
		"give --db a store, or a path that does not exist yet", path)
}

// create builds an empty store aside and then puts it in place, so that the path
// never holds half of one, whoever is killed or gets there first.
func (s *Store) create(ctx context.Context, steps []string) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	fresh, err := s.scratchFile("new")
	if err != nil {
		return err
	}
	if err := s.execAll(ctx, attachSQL(fresh, "store", createOptions), "USE store"); err != nil {
		return err
	}
	if err := errors.Join(s.migrate(ctx, 0, steps), s.detach(ctx), makePrivate(fresh)); err != nil {
		return err
	}
	if err := placeUnlessTaken(fresh, s.path); err != nil {
		return err
	}
	return s.removeScratch()
}

// rewrite saves what was committed by copying it to a new file, which takes the old one's place.
// Nothing else gets rid of deleted rows, which linger in a DuckDB file. Afterwards s can only be closed.
func (s *Store) rewrite(ctx context.Context) error {
	if err := s.removeLeftCopies(); err != nil {
		return err
	}
	fresh, err := s.scratchFile(copyName)
	if err != nil {
		return err
	}
	err = s.execAll(ctx, "PRAGMA disable_checkpoint_on_shutdown", // The old file stays whole if this fails.
		attachSQL(fresh, "rest", createOptions), "COPY FROM DATABASE store TO rest", "CHECKPOINT rest", "DETACH rest")
	if err != nil {
		return err
	}
	if err := makePrivate(fresh); err != nil {
		return err
	}
	return s.replaceFile(ctx, fresh)
}
