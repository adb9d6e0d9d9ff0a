// Package watch tells which transcripts have changed.
//
// File system events are only hints. They can be dropped, and a folder can fill
// before it is watched, so what counts is a file's size and time, and the whole
// tree is scanned again on a timer.
package watch

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"bro-audit/ingest"
)

const (
	tick        = 400 * time.Millisecond // between looks at what no event would announce
	settle      = 10 * time.Millisecond  // for the rest of a burst of events
	recentFiles = 24                     // looked at on every tick, without events
	idleShare   = 300                    // timed scans take at most one part in this many of a core
)

// Watcher follows some files and folders, which need not exist yet.
type Watcher struct {
	roots   []string
	missing []string
	notify  *fsnotify.Watcher // nil when polling
	budget  int               // how many watches it may use
	period  time.Duration     // the least time between two timed scans

	known    map[string]ingest.Source
	recent   []string
	problems map[string]bool
	due      time.Time // of the next timed scan
}

// New returns a watcher of roots. With poll, or if the system has no watch to
// spare, it does without events.
func New(roots []string, poll bool) *Watcher {
	w := &Watcher{roots: roots, budget: 4096, period: tick, known: map[string]ingest.Source{}, problems: map[string]bool{}}
	if runtime.GOOS != "linux" { // A watch costs a descriptor with kqueue, and a buffer of 64 KiB on Windows.
		w.budget = 512
	}
	if !poll {
		if notify, err := fsnotify.NewWatcher(); err == nil {
			w.notify = notify
			w.period = 5 * time.Second
		}
	}
	return w
}

// Polling reports whether w does without events.
func (w *Watcher) Polling() bool { return w.notify == nil }

// Close releases the watches.
func (w *Watcher) Close() error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Close()
}

// Wait returns after a moment, or as soon as something changes, with the files
// that have and any new problems. Both lists are often empty.
func (w *Watcher) Wait(ctx context.Context) *ingest.Listing {
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if w.notify != nil {
		events, overflows = w.notify.Events, w.notify.Errors
	}
	hinted := map[string]bool{}
	rescan := false
	for timer := time.After(tick); timer != nil; {
		select {
		case <-ctx.Done():
			return &ingest.Listing{}
		case <-timer:
			timer = nil
		case err := <-overflows:
			rescan = err != nil
			timer = nil
		case e := <-events:
			if len(hinted) == 0 {
				timer = time.After(settle)
			}
			_, isKnown := w.known[e.Name]
			hinted[e.Name] = true
			rescan = rescan || !isKnown && e.Has(fsnotify.Create) && mayHoldTranscripts(e.Name)
		}
	}
	if rescan || time.Now().After(w.due) || slices.ContainsFunc(w.missing, exists) {
		return w.Scan()
	}
	if w.Polling() {
		return w.look(w.recent)
	}
	return w.look(slices.Collect(maps.Keys(hinted)))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func mayHoldTranscripts(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || ingest.IsJSONL(path))
}

// look returns those of some known files that have changed.
func (w *Watcher) look(paths []string) *ingest.Listing {
	changed := &ingest.Listing{}
	for _, path := range paths {
		src, ok := w.known[path]
		info, err := os.Stat(path)
		if ok && err == nil && (info.Size() != src.Size || info.ModTime().UnixNano() != src.Modified) {
			src.Size, src.Modified = info.Size(), info.ModTime().UnixNano()
			w.known[path] = src
			changed.Sources = append(changed.Sources, src)
		}
	}
	return changed
}

// Scan walks the roots and returns what has changed: the first time, everything.
func (w *Watcher) Scan() *ingest.Listing {
	start := time.Now()
	all := w.discover()
	w.due = time.Now().Add(max(w.period, idleShare*time.Since(start)))
	for w.subscribe(all) { // a folder may have filled between the walk and its watch
		all = w.discover()
	}

	changed := &ingest.Listing{}
	known := make(map[string]ingest.Source, len(all.Sources))
	for _, src := range all.Sources {
		if old, ok := w.known[src.Path]; !ok || old.Size != src.Size || old.Modified != src.Modified {
			changed.Sources = append(changed.Sources, src)
		}
		known[src.Path] = src
	}
	for _, p := range all.Problems {
		if !w.problems[p.Path] {
			w.problems[p.Path] = true
			changed.Problems = append(changed.Problems, p)
		}
	}
	w.known = known
	if len(changed.Sources) > 0 {
		slices.SortFunc(all.Sources, func(a, b ingest.Source) int { return cmp.Compare(b.Modified, a.Modified) })
		w.recent = w.recent[:0]
		for _, src := range all.Sources[:min(len(all.Sources), recentFiles)] {
			w.recent = append(w.recent, src.Path)
		}
	}
	return changed
}

func (w *Watcher) discover() *ingest.Listing {
	present := slices.DeleteFunc(slices.Clone(w.roots), func(root string) bool { return !exists(root) })
	w.missing = slices.DeleteFunc(slices.Clone(w.roots), func(root string) bool { return slices.Contains(present, root) })
	all, err := ingest.Discover(present, nil)
	if err != nil { // a root went just now; the next scan will wait for it
		return &ingest.Listing{Sources: slices.Collect(maps.Values(w.known))}
	}
	return all
}

// subscribe watches the chosen folders and no others, and reports whether any is new.
func (w *Watcher) subscribe(all *ingest.Listing) (added bool) {
	if w.notify == nil {
		return false
	}
	wanted := choose(all, w.budget, runtime.GOOS != "linux" && runtime.GOOS != "windows")
	for _, folder := range w.notify.WatchList() {
		if !wanted[folder] {
			_ = w.notify.Remove(folder) // it may be gone already
		}
		delete(wanted, folder)
	}
	for folder := range wanted {
		added = w.notify.Add(folder) == nil || added // without a watch, timed scans still find it
	}
	return added
}

// choose returns the most recently active folders that a budget of watches pays
// for. With perFile, as kqueue has it, each file in a folder costs one as well.
func choose(all *ingest.Listing, budget int, perFile bool) map[string]bool {
	latest, files := map[string]int64{}, map[string]int{}
	for _, folder := range all.Folders {
		latest[folder] = 0
	}
	for _, src := range all.Sources {
		folder := filepath.Dir(src.Path)
		files[folder]++
		// New sessions and subagents appear in the folders above an active file.
		for latest[folder] < src.Modified {
			latest[folder] = src.Modified
			folder = filepath.Dir(folder)
			if _, walked := latest[folder]; !walked {
				break
			}
		}
	}
	chosen := map[string]bool{}
	for _, folder := range slices.SortedFunc(maps.Keys(latest), func(a, b string) int {
		return cmp.Or(cmp.Compare(latest[b], latest[a]), cmp.Compare(a, b))
	}) {
		cost := 1
		if perFile {
			cost += files[folder]
		}
		if cost <= budget {
			chosen[folder] = true
			budget -= cost
		}
	}
	return chosen
}
