package queries

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// This file keeps a private folder beside the store, for files that are not yet in their place.

const (
	scratchPrefix = ".bro-audit-"
	copyName      = "rest" // the file into which a store is rewritten
)

func (s *Store) scratchName() string {
	name, _, _ := strings.Cut(filepath.Base(s.path), "?")
	return scratchPrefix + name + "-"
}

// scratchParent returns the nearest folder above the store that DuckDB can work in. See attachPath.
func (s *Store) scratchParent() string {
	usable, _, _ := strings.Cut(s.path, "?")
	return filepath.Dir(usable)
}

// scratchFile returns a free path in a private folder on the store's file system.
func (s *Store) scratchFile(name string) (string, error) {
	if s.scratch == "" {
		folder, err := os.MkdirTemp(s.scratchParent(), s.scratchName()+"*")
		if err != nil {
			return "", err
		}
		s.scratch = folder
	}
	path := filepath.Join(s.scratch, name)
	return path, removeIfThere(path)
}

// removeScratch removes the folder of scratchFile.
func (s *Store) removeScratch() error {
	folder := s.scratch
	if folder == "" {
		return nil
	}
	s.scratch = ""
	entries, err := os.ReadDir(folder) // os.RemoveAll fails under Wine, where a released binary may be run too.
	for _, entry := range entries {
		err = errors.Join(err, os.Remove(filepath.Join(folder, entry.Name())))
	}
	return errors.Join(err, removeIfThere(folder))
}

// attachPath returns a path of the store that DuckDB can use. DuckDB names its
// log by putting ".wal" before the first "?" of the path, which fails if that is
// in a folder's name; such a store is reached through a hard link.
func (s *Store) attachPath() (string, error) {
	if !strings.Contains(filepath.Dir(s.path), "?") {
		return s.path, nil
	}
	alias, err := s.scratchFile("alias")
	if err == nil {
		err = os.Link(s.path, alias)
	}
	if err != nil {
		return "", fmt.Errorf("DuckDB cannot work in a folder with ? in its name, "+
			"and there is no room for a link above it: %w", err)
	}
	return alias, nil
}

// removeLeftCopies removes the copies of the store that were left when a rewrite was killed.
// They can hold what is being forgotten now.
func (s *Store) removeLeftCopies() error {
	entries, err := os.ReadDir(s.scratchParent())
	for _, entry := range entries {
		id, ok := strings.CutPrefix(entry.Name(), s.scratchName())
		if !ok { // The first release did not put the store's name into the folder's.
			id, ok = strings.CutPrefix(entry.Name(), scratchPrefix)
		}
		folder := filepath.Join(s.scratchParent(), entry.Name())
		if ok && folder != s.scratch && strings.Trim(id, "0123456789") == "" {
			err = errors.Join(err, removeIfThere(filepath.Join(folder, copyName)))
			_ = os.Remove(folder) // This fails if another process has a file in it.
		}
	}
	return err
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
