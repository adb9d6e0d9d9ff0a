package queries

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveOldCache removes the cache of results that the release of schema 2 kept beside a store. It quotes commands.
func RemoveOldCache(store string) error {
	if target, err := filepath.EvalSymlinks(store); err == nil {
		store = target
	}
	cache := store + ".bro-audit-cache"
	if _, err := os.Lstat(cache); errors.Is(err, fs.ErrNotExist) { // On a read-only disk, Remove fails even for a missing file.
		return nil
	}
	if err := removeIfThere(cache); err != nil {
		return fmt.Errorf("delete %s, which is no longer used and can hold secrets: %w", cache, err)
	}
	return nil
}
