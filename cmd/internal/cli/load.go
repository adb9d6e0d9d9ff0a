package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bro-audit/ingest"
	"bro-audit/ingest/auditlog"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

func (a *app) openStore(ctx context.Context, path string, opts queries.Options) (*queries.Store, error) {
	if path == "" {
		return queries.OpenMemory(ctx)
	}
	opts.Waiting = func(holder string) { a.warn("waiting for %s, which holds the store", holder) }
	opts.Upgrading = func() {
		a.upgraded = true
		a.warn("upgrading the store %s; transcripts that still exist will be read again, once", path)
	}
	a.removeOldCache(path)
	return queries.Open(ctx, path, opts)
}

// removeOldCache removes the file that the release of schema 2 kept beside a store. It quotes commands.
func (a *app) removeOldCache(store string) {
	for _, name := range spellings(store) {
		cache := name + ".bro-audit-cache"
		if _, err := os.Lstat(cache); err != nil {
			continue
		}
		if err := os.Remove(cache); err != nil {
			a.warn("delete %s, which is no longer used and can hold secrets: %v", cache, err)
		}
	}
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

// fill lists the transcripts of in, and reads them while it makes their store.
func (a *app) fill(ctx context.Context, in *input, l *loaded) (err error) {
	if l.list, l.sources, err = a.discover(in, l.path); err != nil {
		return err
	}
	if in.db == "" && len(l.list.Sources)+len(in.auditLogs) == 0 {
		l.path = "" // there is nothing to keep yet
	}
	create := func() (*queries.Store, error) {
		err := a.open(ctx, in, l)
		return l.Store, err
	}
	return a.ingest(l, func(show func(done, total int64)) (*ingest.Summary, error) {
		return ingest.Fill(ctx, create, l.list, show)
	})
}

// update lists the transcripts of in while it opens their store, and reads what is new in them.
func (a *app) update(ctx context.Context, in *input, l *loaded) error {
	var listing errgroup.Group
	listing.Go(func() (err error) {
		l.list, l.sources, err = a.discover(in, l.path)
		return err
	})
	opening := a.open(ctx, in, l)
	if err := cmp.Or(listing.Wait(), opening); err != nil || in.noSync {
		return err
	}
	if in.ownOnly && len(in.paths) == 0 {
		if foreign, err := l.isForeign(ctx); foreign || err != nil {
			l.sources = []string{l.path}
			return err
		}
	}
	return a.ingest(l, func(show func(done, total int64)) (*ingest.Summary, error) {
		return ingest.Sync(ctx, l.Store, l.list, show)
	})
}

func (a *app) open(ctx context.Context, in *input, l *loaded) error {
	store, err := a.openStore(ctx, l.path, queries.Options{Create: !in.noSync, Wait: in.lockWait, NoUpgrade: in.hurried})
	if err == nil {
		l.Store = store
	}
	return err
}

// ingest shows the progress of a sync, which leaves the store unsaved.
func (a *app) ingest(l *loaded, sync func(show func(done, total int64)) (*ingest.Summary, error)) error {
	l.list.Once, l.list.Unsaved = l.path == "", true
	show, finish := a.progress()
	defer finish()
	summary, err := sync(show)
	if err == nil {
		l.summary = *summary
	}
	return err
}

// isForeign reports whether the store has files, and none from where l would sync.
func (l *loaded) isForeign(ctx context.Context) (bool, error) {
	stamps, err := l.Stamps(ctx)
	folders := spellings(l.sources[0])
	for path := range stamps {
		if slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path, folder+"/") }) {
			return false, err
		}
	}
	return len(stamps) > 0, err
}

// load syncs in. The caller closes the store.
func (a *app) load(ctx context.Context, in *input) (*loaded, error) {
	l, err := a.loadUnsaved(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := l.Save(ctx); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// loadUnsaved is load for a caller that saves the store too.
func (a *app) loadUnsaved(ctx context.Context, in *input) (*loaded, error) {
	path, err := a.storeFor(in)
	if err != nil {
		return nil, err
	}
	l, sync := &loaded{path: path}, a.update
	if _, err := os.Stat(path); !in.noSync && (path == "" || errors.Is(err, fs.ErrNotExist)) {
		sync = a.fill
	}
	if err = sync(ctx, in, l); err == nil {
		err = auditlog.Sync(ctx, l.Store, in.auditLogs)
	}
	if l.Store == nil {
		return nil, err
	} else if err != nil {
		return nil, errors.Join(err, l.Save(ctx), l.Close())
	}
	if len(in.paths) > 0 && l.path != "" {
		l.files = l.summary.Files
	}
	return l, nil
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
