package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"bro-audit/ingest"
	"bro-audit/ingest/auditlog"
	"bro-audit/ingest/watch"
	"bro-audit/internal/facts"
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
	"bro-audit/reports"
)

func (a *app) watchCommand() *cobra.Command {
	j := job{filters: filters{all: true}}
	cmd := &cobra.Command{
		Use:   "watch [PATH...]",
		Short: "Flag a costly recovery while the session is running",
		Long: `Print a line when a block is seen, and whenever its result changes. With no PATH it follows Claude
Code's transcripts and keeps the store up to date. It holds the store only while it writes to it.`,
		Example: `  bro-audit watch
  bro-audit watch runs/ --format json | jq 'select(.failed_rules != [])'
  bro-audit watch /mnt/share/transcripts --poll`,
	}
	j.storeFlags(cmd)
	j.auditFlag(cmd)
	j.policyFlags.flags(cmd)
	j.windowFlag(cmd)
	j.blockFlags(cmd)
	format := formatFlag(cmd, "table", "json")
	poll := cmd.Flags().Bool("poll", false, "look for changes on a timer, for disks that send no events")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the process at once

		j.paths = args
		w, err := a.newWatch(ctx, &j, *format)
		if err != nil {
			return err
		}
		files := watch.New(j.options.Sources, *poll)
		if files.Polling() && !*poll {
			a.warn("file events are not available, so changes are polled for")
		}
		defer func() { err = errors.Join(err, files.Close(), w.close()) }()
		return w.run(ctx, files)
	}
	return cmd
}

// watching is a running watch.
type watching struct {
	*app
	*job
	policy *policy.Policy
	format string
	memory *queries.Store // nil if the store is a file, which is opened for each batch

	pending  map[string]ingest.Source // changed, and not judged yet
	logs     []facts.AuditLog         // as they were when last loaded
	told     map[string]told          // by block id; nil until the history is known
	awaited  []string                 // sessions with new blocks, whose audit rows may be written later
	findings map[string]bool
	warned   map[string]bool
}

// told is what was last said of a block.
type told struct{ session, result string }

func (a *app) newWatch(ctx context.Context, j *job, format string) (w *watching, err error) {
	if slices.Contains(j.paths, "-") {
		return nil, errors.New("watch cannot follow standard input; let tee write it to a file, and watch that")
	}
	w = &watching{app: a, job: j, format: format, pending: map[string]ingest.Source{}, findings: map[string]bool{}, warned: map[string]bool{}}
	if w.policy, err = a.prepare(j); err != nil {
		return nil, err
	}
	if j.options.Sources = j.paths; len(j.paths) == 0 {
		dir, err := a.transcriptDir()
		if err != nil {
			return nil, err
		}
		j.options.Sources = []string{dir}
	}
	if j.options.Store, err = a.storeFor(&j.input); err == nil && j.options.Store == "" {
		w.memory, err = queries.OpenMemory(ctx)
	}
	return w, err
}

func (w *watching) close() error {
	if w.memory == nil {
		return nil
	}
	return w.memory.Close()
}

func (w *watching) run(ctx context.Context, files *watch.Watcher) error {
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
	switch r, err := w.batch(ctx, logs); {
	case err == nil:
		clear(w.pending)
		w.logs = logs
		return w.tell(r)
	case w.told == nil && !errors.Is(err, queries.ErrLocked):
		return err
	default:
		w.warnOnce("%v; trying again", err)
		return nil
	}
}

func (w *watching) warnOnce(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !w.warned[message] {
		w.warned[message] = true
		w.warn("%s", message)
	}
}

func (w *watching) complain(problems []ingest.Problem) {
	for _, d := range unreadable(problems) {
		w.warnOnce("%s %s", d.File, d.Message)
	}
}

// statLogs passes over the audit logs that do not exist yet.
func (w *watching) statLogs() (logs []facts.AuditLog) {
	for _, path := range w.auditLogs {
		if log, err := auditlog.Stat(path); err == nil {
			logs = append(logs, log)
		} else {
			w.warnOnce("waiting for the audit log: %v", err)
		}
	}
	return logs
}

// batch loads what is pending and judges the sessions that it touches.
func (w *watching) batch(ctx context.Context, logs []facts.AuditLog) (_ *metrics.Report, err error) {
	store := w.memory
	if store == nil {
		// A short wait keeps a signal from being held up. The batch is tried again.
		if store, err = w.openStore(ctx, w.options.Store, min(w.lockWait, time.Second), true); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, store.Close()) }()
	}

	list := &ingest.Listing{}
	for _, src := range w.pending {
		list.Sources = append(list.Sources, src.Lenient())
	}
	show, finish := w.progress()
	summary, err := ingest.Sync(ctx, store, list, show)
	if finish(); err != nil {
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

	o := w.options
	if w.told == nil {
		if len(w.paths) > 0 {
			o.Scope.Files = summary.Files
		}
		return metrics.Judge(ctx, store, w.policy, o)
	}
	// The store says which sessions changed, since another process may have ingested them first.
	if o.Scope.Sessions, err = store.SessionsOf(ctx, summary.Files); err != nil {
		return nil, err
	}
	return w.judgeSessions(ctx, store, o)
}

// judgeSessions adds the sessions that a full report would weigh against those
// of o, and those that an audit row may have come for.
func (w *watching) judgeSessions(ctx context.Context, store *queries.Store, o metrics.Options) (*metrics.Report, error) {
	sessions := &o.Scope.Sessions
	*sessions = append(*sessions, w.awaited...)
	if len(*sessions) == 0 {
		return &metrics.Report{}, nil
	}
	r, err := metrics.Judge(ctx, store, w.policy, o)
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
	return metrics.Judge(ctx, store, w.policy, o)
}

// tell prints what is new in r. The first report is history, and is only summed up.
func (w *watching) tell(r *metrics.Report) (err error) {
	history := w.told == nil
	if history {
		w.told = map[string]told{}
	}
	for _, b := range r.Blocks {
		now := told{b.SessionID, fmt.Sprint(b.Guard, b.Window, b.Outcome, b.Retries, len(b.Reads), len(b.Audit),
			policy.Value(b.RereadTokens, -1), policy.Value(b.TokensToRoute, -1), b.FailedRules, b.WarnedRules)}
		if !history && w.told[b.ID].result != now.result {
			err = errors.Join(err, reports.BlockEvent(w.Out, w.format, b, w.style()))
			if len(w.auditLogs) > 0 && !slices.Contains(w.awaited, b.SessionID) {
				w.awaited = append(w.awaited, b.SessionID)
			}
		}
		w.told[b.ID] = now
	}

	prose := w.Out
	if w.format == "json" { // every line of stdout is a block
		prose = w.Err
	}
	for _, f := range r.Findings {
		if key := f.Rule + f.ToolUseID; !w.findings[key] {
			if w.findings[key] = true; !history {
				err = errors.Join(err, reports.FindingEvent(prose, f, w.style()))
			}
		}
	}
	if history {
		return reports.History(prose, r, w.style())
	}
	for _, d := range r.Diagnostics {
		if d.Message != queries.IncompleteLine { // which is how a file looks while it is written
			w.warnOnce("%s:%d: %s", d.File, d.Line, d.Message)
		}
	}
	return err
}
