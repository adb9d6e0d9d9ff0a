package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IsStoreFile reports whether path is a DuckDB file, as a store is. It must not be asked of
// a store that is open: closing any descriptor of a file drops the process's locks on it.
func IsStoreFile(path string) bool { return checkMagic(path) == nil }

// checkMagic keeps DuckDB away from other files, some of which it would import.
func checkMagic(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store at %s yet; `bro-audit ingest` makes one (%w)", path, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	defer f.Close()
	var header [12]byte
	if _, err := io.ReadFull(f, header[:]); err != nil || string(header[8:]) != "DUCK" {
		return notOurs(path)
	}
	return nil
}

func notOurs(path string) error {
	return fmt.Errorf("%s is not a bro-audit store, and was left as it is; give --db a store, or a path that does not exist yet", path)
}

// create builds an empty store aside and links it into place, so that the path
// never holds half of one, whoever is killed or gets there first.
func (s *Store) create(ctx context.Context, steps []string) error {
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	fresh, err := s.scratchFile("new")
	if err != nil {
		return err
	}
	if err := s.exec(ctx, fmt.Sprintf("ATTACH %s AS store (%s); USE store", quote(fresh), createOptions)); err != nil {
		return err
	}
	if err := errors.Join(s.migrate(ctx, 0, steps), s.detach(ctx), os.Chmod(fresh, 0o600)); err != nil {
		return err
	}
	if err := os.Link(fresh, s.path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	err = os.RemoveAll(s.scratch)
	s.scratch = ""
	return err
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
		return "", fmt.Errorf("DuckDB cannot work in a folder with ? in its name, and there is no room for a link above it: %w", err)
	}
	return alias, nil
}

const scratchPrefix = ".bro-audit-"

func (s *Store) scratchName() string {
	name, _, _ := strings.Cut(filepath.Base(s.path), "?")
	return scratchPrefix + name + "-"
}

func (s *Store) scratchParent() string {
	near, _, _ := strings.Cut(s.path, "?")
	return filepath.Dir(near)
}

// scratchFile returns a free path in a private folder on the store's file system.
func (s *Store) scratchFile(name string) (_ string, err error) {
	if s.scratch == "" {
		if s.scratch, err = os.MkdirTemp(s.scratchParent(), s.scratchName()+"*"); err != nil {
			return "", err
		}
	}
	path := filepath.Join(s.scratch, name)
	return path, os.RemoveAll(path)
}

// removeLeftCopies removes the copy of the store that a Forget which was cut off
// may have left. It holds all that the next one is to remove.
func (s *Store) removeLeftCopies() error {
	entries, err := os.ReadDir(s.scratchParent())
	for _, entry := range entries {
		// The first release did not put the store's name into the folder's.
		id, ok := strings.CutPrefix(entry.Name(), s.scratchName())
		if !ok {
			id, ok = strings.CutPrefix(entry.Name(), scratchPrefix)
		}
		folder := filepath.Join(s.scratchParent(), entry.Name())
		if ok && folder != s.scratch && strings.Trim(id, "0123456789") == "" {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, "rest")))
			_ = os.Remove(folder) // unless it is in use
		}
	}
	return err
}
