//go:build unix

package queries

import (
	"context"
	"io/fs"
	"os"
	"strings"
)

// isLocked reports whether opening a store failed because another process holds it.
func isLocked(err error) bool { return strings.Contains(err.Error(), "Could not set lock") }

// wasReplaced reports whether path no longer names the file that it named before it was attached.
func wasReplaced(path string, before fs.FileInfo) bool {
	after, err := os.Stat(path)
	return err != nil || !os.SameFile(before, after)
}

// makePrivate lets only its owner use a file.
func makePrivate(path string) error { return os.Chmod(path, 0o600) }

// placeUnlessTaken gives a file the path to, unless another file has it.
func placeUnlessTaken(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	return os.Rename(from, to) // FAT and some shared folders have no hard links.
}

// replaceFile puts a file in the place of the store's, whose write lock s holds.
func (s *Store) replaceFile(_ context.Context, fresh string) error { return os.Rename(fresh, s.path) }
