// Package ingest turns transcripts into facts. It finds the files, decodes what
// is new in them, and hands the rows to the store. It knows no policy, and leaves
// what a record looks like to internal/claudecode.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/cores"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

// Summary is what a Sync did and found.
type Summary struct {
	Files    []int64 // the current generation of each listed file; never nil
	Read     int     // files that had something new
	Bytes    int64   // read from them
	Skipped  int     // files that are no transcripts
	Problems []Problem
}

// Sync brings the store up to date with the listed files. It takes the store's
// write lock only if one of them has changed. A file that cannot be read is a
// Problem, or an error if it was given by name. progress, which may be nil, is
// told how many bytes have been read.
func Sync(ctx context.Context, store *queries.Store, list *Listing, progress func(done, total int64)) (*Summary, error) {
	s := newSyncer(store, list, progress)
	stale, err := s.plan(ctx, list)
	if err == nil && len(stale) > 0 && !store.Writable() {
		if err = store.Acquire(ctx); err == nil {
			stale, err = s.plan(ctx, list) // another process may have done the work meanwhile
		}
	}
	if err == nil && len(stale) > 0 {
		if s.forgotten, err = store.Forgotten(ctx); err == nil {
			err = s.load(ctx, stale, func() error { return nil })
		}
	}
	if err != nil {
		return nil, err
	}
	return &s.summary, s.tally(list)
}

// Pending returns the listed files that a Sync would read.
func Pending(ctx context.Context, store *queries.Store, list *Listing) ([]Source, error) {
	return (&syncer{store: store}).plan(ctx, list)
}

type syncer struct {
	store     *queries.Store
	progress  func(done, total int64)
	once      bool // see Listing.Once
	unsaved   bool // see Listing.Unsaved
	forgotten facts.Forgotten
	lastID    atomic.Int64
	tap       func(facts.Invocation) // see EachCall
	emit      func(*facts.Batch) error

	mu      sync.Mutex
	stamps  map[string]facts.Stamp
	summary Summary
}

func newSyncer(store *queries.Store, list *Listing, progress func(done, total int64)) *syncer {
	return &syncer{
		store: store, progress: progress, once: list.Once, unsaved: list.Unsaved, stamps: map[string]facts.Stamp{},
		summary: Summary{Files: []int64{}, Skipped: list.Others, Problems: slices.Clone(list.Problems)},
	}
}

// plan asks the store which files to read.
func (s *syncer) plan(ctx context.Context, list *Listing) (_ []Source, err error) {
	if s.stamps, err = s.store.Stamps(ctx); err != nil {
		return nil, err
	}
	return s.stale(list), nil
}

// stale returns the files to read, largest first so that the workers finish together.
func (s *syncer) stale(list *Listing) (stale []Source) {
	for _, src := range list.Sources {
		old, known := s.stamps[src.key()]
		if !known || src.pipe || old.Size != src.Size || old.Modified != src.Modified || old.Extractor < claudecode.Extractor {
			stale = append(stale, src)
		}
	}
	slices.SortStableFunc(stale, func(a, b Source) int { return cmp.Compare(b.Size, a.Size) })
	return stale
}

// load decodes files on every core while it saves their batches. The store need not be there until prepare has returned.
func (s *syncer) load(ctx context.Context, stale []Source, prepare func() error) error {
	for _, stamp := range s.stamps {
		s.lastID.Store(max(s.lastID.Load(), stamp.ID))
	}

	total := s.bytesToRead(stale)
	writer := sync.OnceValues(func() (*queries.Writer, error) {
		if err := prepare(); err != nil {
			return nil, err
		}
		return s.store.NewWriter(), nil
	})
	batches := &queue{save: func(b *facts.Batch) error {
		w, err := writer()
		if err != nil {
			return err
		}
		return s.save(ctx, w, b, total)
	}}
	s.emit = batches.put
	err := cores.Each(ctx, len(stale), func(ctx context.Context, i int) error {
		if err := s.read(ctx, stale[i]); err != nil {
			return cmp.Or(batches.drain(), s.tolerate(stale[i], err)) // the store's failure is not the file's
		}
		return nil
	})
	if err = cmp.Or(err, batches.drain()); err != nil {
		return err
	}
	switch w, err := writer(); {
	case err != nil:
		return err
	case s.unsaved:
		return w.Commit(ctx)
	default:
		return w.Close(ctx)
	}
}

// tolerate turns the failure to read a file that was found in a folder into a Problem.
func (s *syncer) tolerate(src Source, err error) error {
	if _, isFile := errors.AsType[*fs.PathError](err); !isFile {
		return err
	}
	if src.named {
		return plain(src.Path, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !errors.Is(err, fs.ErrNotExist) {
		s.summary.Problems = append(s.summary.Problems, Problem{src.Path, err})
	}
	return nil
}

func (s *syncer) bytesToRead(stale []Source) (total int64) {
	for _, src := range stale {
		if old := s.stamp(src.key()); old.Extractor < claudecode.Extractor {
			total += src.Size
		} else {
			total += max(0, src.Size-old.Size)
		}
	}
	return total
}

func (s *syncer) save(ctx context.Context, w *queries.Writer, b *facts.Batch, total int64) error {
	if err := w.Add(ctx, b); err != nil {
		return err
	}
	s.note(b)
	claudecode.Recycle(b)
	if s.progress != nil {
		s.progress(min(s.summary.Bytes, total), total)
	}
	return nil
}

func (s *syncer) stamp(key string) facts.Stamp {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stamps[key]
}

func (s *syncer) note(b *facts.Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stamps[b.File.Path] = b.File.Stamp
	s.summary.Bytes += b.Bytes
	if b.File.Size >= 0 {
		s.summary.Read++
	}
}

// tally sorts the listed files into transcripts and others.
func (s *syncer) tally(list *Listing) error {
	slices.SortFunc(s.summary.Problems, func(a, b Problem) int { return cmp.Compare(a.Path, b.Path) })
	for _, src := range list.Sources {
		stamp, read := s.stamps[src.key()]
		if !read {
			continue
		}
		s.summary.Files = append(s.summary.Files, stamp.ID)
		switch {
		case stamp.Format == facts.FormatArchive:
			s.summary.Files = append(s.summary.Files, s.members(src.key(), stamp)...)
		case stamp.Format != facts.FormatOther:
		case stamp.Size == 0: // 2.0.77 leaves an empty file on each resume
		case src.named:
			return fmt.Errorf("%s is no Claude Code transcript: none of its lines is a transcript record; "+
				"name a session's .jsonl file, or the output of claude -p --output-format stream-json --verbose", src.key())
		default:
			s.summary.Skipped++
		}
	}
	return nil
}

// members returns the files that an archive had when it was last read.
func (s *syncer) members(path string, archive facts.Stamp) (files []int64) {
	for member, stamp := range s.stamps {
		if stamp.Modified == archive.Modified && strings.HasPrefix(member, path+memberMark) {
			files = append(files, stamp.ID)
		}
	}
	return files
}
