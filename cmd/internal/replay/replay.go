// Package replay tries a PreToolUse hook on past calls. Transcripts and the report on them
// go in, and what the hook would change comes out. It runs the hook, and never a recorded call.
package replay

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"bro-audit/ingest"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/metrics/report"
)

// Trial is a hook, and the history to try it on.
type Trial struct {
	Hook    Hook
	Matcher hook.Matcher
	Jobs    int

	Sources      []ingest.Source
	Threads      []facts.ThreadCopy // those in scope
	Report       *report.Report     // on those threads, with the blocks of every guard
	Since, Until time.Time
	// Causes and Guards name what the hook is to replace. Where one is empty, it is not narrowed by that.
	Causes, Guards []string
	Home           string // stands for ~ where a call's working folder does not tell its user's

	Display  func(path string) string
	Progress func(tried int) // may be nil
}

// Run tries the hook on each call once. When ctx is done, it returns what it has.
// It leaves no file and no process behind.
func (t Trial) Run(ctx context.Context) (_ *report.Replay, err error) {
	dir, err := os.MkdirTemp("", "bro-audit-replay-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	mark := "BRO_AUDIT_REPLAY=" + dir
	t.Hook.Env = append(t.Hook.Env, mark)
	defer endMarked(mark)

	changes := newChanges(t)
	hooks, running := errgroup.WithContext(ctx)
	err = t.startHooks(running, hooks, dir, changes)
	err = cmp.Or(hooks.Wait(), err)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	result := changes.result()
	result.Interrupted = ctx.Err() != nil
	return result, nil
}

// startHooks reads one session at a time, and starts the hook on each of its calls as soon as a job is free.
func (t Trial) startHooks(ctx context.Context, hooks *errgroup.Group, dir string, changes *changes) error {
	records, err := newSpool(filepath.Join(dir, "records"))
	if err != nil {
		return err
	}
	defer records.Close()

	free := make(chan *workspace, t.Jobs)
	for job := range t.Jobs {
		free <- &workspace{dir: filepath.Join(dir, strconv.Itoa(job))}
	}

	past := newHistory(t)
	for _, files := range bySession(t.Sources, t.Threads) {
		calls, err := readCalls(ctx, files, records)
		if err != nil {
			return err
		}
		for _, call := range calls {
			if !past.admit(&call) || !changes.needsHook(call) {
				continue
			}
			space := <-free // a hook that is cancelled gives its workspace back too
			if ctx.Err() != nil {
				return ctx.Err()
			}
			transcript, err := space.show(records, call)
			if err != nil {
				return err
			}
			hooks.Go(func() error {
				defer func() { free <- space }()
				answer, err := t.Hook.Ask(ctx, call.event(transcript, t.Home))
				if err == nil {
					changes.add(call, answer)
				}
				return err
			})
		}
	}
	return nil
}
