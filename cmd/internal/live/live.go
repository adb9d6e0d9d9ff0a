// Package live is the engine of watch. Changed files go in, and a line comes out for
// each block, loop, sidestep or finding that is new.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"bro-audit/ingest"
	"bro-audit/ingest/auditlog"
	"bro-audit/ingest/watch"
	"bro-audit/internal/facts"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
	"bro-audit/reports"
)

// Watch says what to follow, and where to tell of it.
type Watch struct {
	Policy      *policy.Policy
	Options     metrics.Options
	OnlySources bool // the history is what the sources hold, and not all of the store
	AuditLogs   []string
	// Open opens the store: once if that is in memory, and else for each batch.
	Open func(context.Context) (*queries.Store, error)

	Out, Err io.Writer
	Format   string
	Style    reports.Style
	Warn     func(format string, args ...any)
	Progress func() (show func(done, total int64), finish func())
}

// watching is a running watch.
type watching struct {
	*Watch
	memory  *queries.Store           // nil if the store is a file
	pending map[string]ingest.Source // changed, and not judged yet
	logs    []facts.AuditLog         // as they were when last loaded
	told    map[string]told          // by block id; nil until the history is known
	awaited []string                 // sessions with new blocks, whose audit rows may be written later
	flagged map[string]bool          // findings, loops and sidesteps
	warned  map[string]bool
}

// Run follows the files until ctx is done, and then takes in what they last got.
func (config *Watch) Run(ctx context.Context, files *watch.Watcher) (err error) {
	w := &watching{Watch: config, pending: map[string]ingest.Source{}, flagged: map[string]bool{}, warned: map[string]bool{}}
	if w.Options.Input.Store == "" {
		w.memory, err = w.Open(ctx)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, w.memory.Close()) }()
	}
	for changed := files.Scan(); ; changed = files.Wait(ctx) {
		last := ctx.Err() != nil
		if last && w.told != nil {
			changed.Sources = append(changed.Sources, files.Scan().Sources...)
		}
		if err := w.take(context.WithoutCancel(ctx), changed); err != nil || last {
			return err
		}
	}
}

// take judges what has changed. Once it has a history, only a failure to print ends the watch.
func (w *watching) take(ctx context.Context, changed *ingest.Listing) error {
	w.complain(changed.Problems)
	for _, src := range changed.Sources {
		w.pending[src.Path] = src
	}
	logs := w.statLogs()
	if len(w.pending) == 0 && w.told != nil && slices.EqualFunc(logs, w.logs, facts.AuditLog.SameAs) {
		return nil
	}
	store, err := w.open(ctx)
	if err != nil {
		return w.tolerate(err)
	}
	r, err := w.batch(ctx, store, logs)

	// The news does not wait for the store to be saved, and the store's lock does not wait for a slow reader of the news.
	var closing errgroup.Group
	if store != w.memory {
		closing.Go(store.Close)
	}
	if err != nil {
		return w.tolerate(errors.Join(err, closing.Wait()))
	}
	tellErr := w.tell(r)
	if err := closing.Wait(); err != nil || tellErr != nil {
		return cmp.Or(tellErr, w.tolerate(err))
	}
	clear(w.pending)
	w.logs = logs
	return nil
}

func (w *watching) open(ctx context.Context) (*queries.Store, error) {
	if w.memory != nil {
		return w.memory, nil
	}
	return w.Open(ctx)
}

// tolerate turns an error into a warning, if to try again may help.
func (w *watching) tolerate(err error) error {
	if err == nil || w.told == nil && !errors.Is(err, queries.ErrLocked) {
		return err
	}
	w.warnOnce("%v; trying again", err)
	return nil
}

func (w *watching) warnOnce(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !w.warned[message] {
		w.warned[message] = true
		w.Warn("%s", message)
	}
}

func (w *watching) complain(problems []ingest.Problem) {
	for _, p := range problems {
		w.warnOnce("%s cannot be read: %v", p.Path, ingest.Cause(p.Err))
	}
}

// statLogs passes over the audit logs that do not exist yet.
func (w *watching) statLogs() (logs []facts.AuditLog) {
	for _, path := range w.AuditLogs {
		if log, err := auditlog.Stat(path); err == nil {
			logs = append(logs, log)
		} else {
			w.warnOnce("waiting for the audit log: %v", err)
		}
	}
	return logs
}

// batch loads what is pending and judges the sessions that it touches.
func (w *watching) batch(ctx context.Context, store *queries.Store, logs []facts.AuditLog) (*report.Report, error) {
	list := &ingest.Listing{}
	for _, src := range w.pending {
		list.Sources = append(list.Sources, src.Lenient())
	}
	show, finish := w.Progress()
	summary, err := ingest.Sync(ctx, store, list, show)
	finish()
	if err != nil {
		return nil, err
	}
	w.complain(summary.Problems)
	for _, log := range logs {
		err := auditlog.Sync(ctx, store, []string{log.Path})
		if err != nil && (w.told == nil || errors.Is(err, queries.ErrLocked)) {
			return nil, err
		} else if err != nil {
			w.warnOnce("%v", err)
		}
	}

	o := w.Options
	o.NoSums = w.told != nil
	if w.told == nil {
		if w.OnlySources {
			o.Filter.Scope.Files = summary.Files
		}
		return metrics.Judge(ctx, store, w.Policy, o)
	}
	// The store says which sessions changed, since another process may have ingested them first.
	o.Filter.Scope.Sessions, err = store.SessionsOf(ctx, summary.Files)
	if err != nil {
		return nil, err
	}
	return w.judgeSessions(ctx, store, o)
}

// judgeSessions adds the sessions that a full report would weigh against those
// of o, and those that an audit row may have come for.
func (w *watching) judgeSessions(ctx context.Context, store *queries.Store, o metrics.Options) (*report.Report, error) {
	sessions := &o.Filter.Scope.Sessions
	*sessions = append(*sessions, w.awaited...)
	if len(*sessions) == 0 {
		return &report.Report{}, nil
	}
	r, err := metrics.Judge(ctx, store, w.Policy, o)
	if err != nil {
		return nil, err
	}
	n := len(*sessions)
	for _, b := range r.Blocks { // a fork and its origin share blocks
		if old, ok := w.told[b.ID]; ok && !slices.Contains(*sessions, old.session) {
			*sessions = append(*sessions, old.session)
		}
	}
	if len(*sessions) == n {
		return r, nil
	}
	return metrics.Judge(ctx, store, w.Policy, o)
}
