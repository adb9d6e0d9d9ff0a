package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bro-audit/ingest"
	"bro-audit/ingest/auditlog"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

// openStore opens the store at path, or one in memory, and tells the person what it has to wait for.
func (a *app) openStore(ctx context.Context, path string, opts queries.Options) (*queries.Store, error) {
	opts.Waiting = func(holder string) { a.warn("waiting for %s, which holds the store", holder) }
	opts.Upgrading = func() {
		a.upgraded = true
		a.warn("upgrading the store %s; transcripts that still exist will be read again, once", path)
	}
	if path != "" {
		if err := queries.RemoveOldCache(path); err != nil {
			a.warn("%v", err)
		}
	}
	return queries.Open(ctx, path, opts)
}

// loaded is an open store that is up to date with an input.
type loaded struct {
	*queries.Store
	path    string // "" in memory
	sources []string
	list    *ingest.Listing
	summary ingest.Summary
	files   []int64 // what the report covers; nil for all that the store has
}

// load opens the store of in, and reads what is new in its transcripts and audit logs. The caller closes the store.
func (a *app) load(ctx context.Context, in *input) (*loaded, error) {
	path, err := a.storeFor(in)
	if err != nil {
		return nil, err
	}
	list, sources, err := a.discover(in, path)
	if err != nil {
		return nil, err
	}
	nothingToKeep := !in.noSync && len(list.Sources)+len(in.auditLogs) == 0
	if _, err := os.Stat(path); nothingToKeep && in.db == "" && errors.Is(err, fs.ErrNotExist) {
		path = "" // The default store is made only once there is something to put in it.
	}
	store, err := a.openStore(ctx, path, queries.Options{Create: !in.noSync, Wait: in.lockWait, NoUpgrade: in.hurried})
	if err != nil {
		return nil, err
	}
	l := &loaded{Store: store, path: path, sources: sources, list: list}
	if err := a.syncTranscripts(ctx, in, l); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	if err := auditlog.Sync(ctx, store, in.auditLogs); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return l, nil
}

func (a *app) syncTranscripts(ctx context.Context, in *input, l *loaded) error {
	if in.noSync {
		return nil
	}
	if in.ownOnly && len(in.paths) == 0 && !in.nothing {
		if foreign, err := l.isForeign(ctx); foreign || err != nil {
			l.sources = []string{l.path}
			return err
		}
	}
	show, finish := a.progress()
	defer finish()
	l.list.Once = l.path == ""
	summary, err := ingest.Sync(ctx, l.Store, l.list, show)
	if err != nil {
		return err
	}
	l.summary = *summary
	if len(in.paths) > 0 && l.path != "" {
		l.files = summary.Files
	}
	return nil
}

// isForeign reports whether the store has files, and none from the folder that l would sync.
func (l *loaded) isForeign(ctx context.Context) (bool, error) {
	stamps, err := l.Stamps(ctx)
	if err != nil {
		return false, err
	}
	for _, folder := range spellings(l.sources[0]) {
		for path := range stamps {
			if strings.HasPrefix(path, folder+string(filepath.Separator)) {
				return false, nil
			}
		}
	}
	return len(stamps) > 0, nil
}

// appendTranscripts appends the path of each transcript that the store has read.
func (l *loaded) appendTranscripts(ctx context.Context, paths []string) ([]string, error) {
	stamps, err := l.Stamps(ctx)
	for path, stamp := range stamps {
		if stamp.Format != facts.FormatOther {
			paths = append(paths, path)
		}
	}
	return paths, err
}
