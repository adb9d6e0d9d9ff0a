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
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"bro-audit/ingest/internal/claudecode"
	"bro-audit/internal/facts"
	"bro-audit/queries"
)

// Summary is what a Sync did and found.
type Summary struct {
	Files    []int64 // the current generation of each listed file; never nil
	Read     int     // listed files that had something new
	Bytes    int64   // read from them
	Skipped  int     // files that are no transcripts
	Problems []Problem
}

// Sync brings the store up to date with the listed files, and saves it. It takes the
// store's write lock only if one of them has changed. A file that cannot be read is a
// Problem, or an error if it was given by name. progress, which may be nil, is
// told how many bytes have been read.
func Sync(ctx context.Context, store *queries.Store, list *Listing, progress func(done, total int64)) (*Summary, error) {
	s := &syncer{
		store: store, progress: progress, once: list.Once,
		summary: Summary{Files: []int64{}, Skipped: list.Others, Problems: slices.Clone(list.Problems)},
	}
	stale, err := s.plan(ctx, list)
	if err != nil {
		return nil, err
	}
	if len(stale) > 0 && !store.Writable() {
		if err := store.Acquire(ctx); err != nil {
			return nil, err
		}
		return Sync(ctx, store, list, progress) // Another process may have done the work meanwhile.
	}
	if len(stale) > 0 {
		if err := s.load(ctx, stale); err != nil {
			return nil, err
		}
	}
	return &s.summary, s.tally(list)
}

// Pending returns the listed files that a Sync would read.
func Pending(ctx context.Context, store *queries.Store, list *Listing) ([]Source, error) {
	return (&syncer{store: store}).plan(ctx, list)
}

type syncer struct {
	store     *queries.Store
	stamps    map[string]facts.Stamp // by path; they do not change while files are read
	forgotten facts.Forgotten
	lastID    atomic.Int64 // the highest id that a file has

	once     bool                     // see Listing.Once
	tap      func(facts.Invocation)   // see EachCall
	emit     func(*facts.Batch) error // takes each batch that is decoded
	progress func(done, total int64)

	summary    Summary
	problemsMu sync.Mutex // guards summary.Problems
}

// plan returns the files to read, largest first so that the decoders finish together.
func (s *syncer) plan(ctx context.Context, list *Listing) (stale []Source, err error) {
	s.stamps, err = s.store.Stamps(ctx)
	if err != nil {
		return nil, err
	}
	for _, src := range list.Sources {
		old, known := s.stamps[src.key()]
		changed := src.pipe || old.Size != src.Size || old.Modified != src.Modified
		if !known || changed || old.Extractor < claudecode.Extractor {
			stale = append(stale, src)
		}
	}
	slices.SortStableFunc(stale, func(a, b Source) int { return cmp.Compare(b.Size, a.Size) })
	return stale, nil
}

// waitingBatches is enough for the decoders to go on while the store compresses its rows.
const waitingBatches = 64

// load decodes files on every core, while one goroutine saves their batches in the order that they come.
func (s *syncer) load(ctx context.Context, stale []Source) (err error) {
	s.forgotten, err = s.store.Forgotten(ctx)
	if err != nil {
		return err
	}
	for _, stamp := range s.stamps {
		s.lastID.Store(max(s.lastID.Load(), stamp.ID))
	}

	writer := s.store.NewWriter()
	saved := map[string]facts.Stamp{}
	total := s.bytesToRead(stale)
	batches := make(chan *facts.Batch, waitingBatches)
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		return s.decode(running, stale, batches)
	})
	group.Go(func() error {
		for b := range batches {
			if err := writer.Add(ctx, b); err != nil {
				return err
			}
			saved[b.File.Path] = b.File.Stamp
			s.summary.Bytes += b.Bytes
			if s.progress != nil {
				s.progress(min(s.summary.Bytes, total), total)
			}
			claudecode.Recycle(b)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	maps.Copy(s.stamps, saved)
	for _, src := range stale {
		if _, read := saved[src.key()]; read {
			s.summary.Read++
		}
	}
	return writer.Close(ctx)
}

func (s *syncer) decode(ctx context.Context, files []Source, batches chan<- *facts.Batch) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	s.emit = func(b *facts.Batch) error {
		select {
		case batches <- b:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for _, src := range files {
		group.Go(func() error { return s.tolerate(src, s.read(ctx, src)) })
	}
	return group.Wait()
}

// tolerate turns the failure to read a file that was found in a folder into a Problem.
func (s *syncer) tolerate(src Source, err error) error {
	if _, isFile := errors.AsType[*fs.PathError](err); !isFile {
		return err
	}
	if src.named {
		return plain(src.Path, err)
	}
	s.problemsMu.Lock()
	defer s.problemsMu.Unlock()
	if !errors.Is(err, fs.ErrNotExist) {
		s.summary.Problems = append(s.summary.Problems, Problem{src.Path, err})
	}
	return nil
}

func (s *syncer) bytesToRead(stale []Source) (total int64) {
	for _, src := range stale {
		if old := s.stamps[src.key()]; old.Extractor < claudecode.Extractor {
			total += src.Size
		} else {
			total += max(0, src.Size-old.Size)
		}
	}
	return total
}

// tally sorts the listed files into transcripts and others.
func (s *syncer) tally(list *Listing) error {
	slices.SortFunc(s.summary.Problems, func(a, b Problem) int { return cmp.Compare(a.Path, b.Path) })
	members := s.membersByArchive()
	for _, src := range list.Sources {
		stamp, read := s.stamps[src.key()]
		if !read {
			continue
		}
		s.summary.Files = append(s.summary.Files, stamp.ID)
		switch {
		case stamp.Format == facts.FormatArchive:
			s.summary.Files = append(s.summary.Files, members[src.key()]...)
		case stamp.Format != facts.FormatOther:
		case stamp.Size == 0: // CLI 2.0.77 leaves an empty file on each resume.
		case src.named:
			return fmt.Errorf("%s is no Claude Code transcript: none of its lines is a transcript record; "+
				"name a session's .jsonl file, or the output of claude -p --output-format stream-json --verbose", src.key())
		default:
			s.summary.Skipped++
		}
	}
	return nil
}

// membersByArchive returns the files that each archive had when it was last read.
func (s *syncer) membersByArchive() map[string][]int64 {
	members := map[string][]int64{}
	for path, member := range s.stamps {
		// A folder's name can end in "!" too, so the archive's path may end at any mark.
		for end := strings.LastIndex(path, memberMark); end >= 0; end = strings.LastIndex(path[:end], memberMark) {
			if archive := path[:end]; s.stamps[archive].Modified == member.Modified {
				members[archive] = append(members[archive], member.ID)
			}
		}
	}
	return members
}
