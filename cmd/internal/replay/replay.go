// Package replay tries a PreToolUse hook on past calls. Transcripts and the report on them
// go in, and what the hook would change comes out. It runs the hook, and never a recorded call.
package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"bro-audit/ingest"
	"bro-audit/internal/facts"
	"bro-audit/internal/hook"
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// Trial is a hook, and the history to try it on.
type Trial struct {
	Hook    Hook
	Matches func(tool string) bool
	Jobs    int

	Sources      []ingest.Source
	Threads      []facts.ThreadCopy // in scope
	Report       *report.Report
	Since, Until time.Time
	IsOwn        func(*report.Block) bool // whether the hook is to replace the one that refused it
	Display      func(path string) string
	Progress     func(tried int) // may be nil
}

// Run tries the hook on each call once. When ctx is done, it returns what it has.
func (t Trial) Run(ctx context.Context) (*report.Replay, error) {
	past, result := t.history(), &report.Replay{Schema: 1, NewlyRefused: []report.ReplayedCall{}, NewlyAllowed: []report.ReplayedCall{}, StillRefused: []report.ReplayedCall{}, Failures: []report.ReplayedCall{}}
	var mu sync.Mutex
	hooks, running := errgroup.WithContext(ctx)
	hooks.SetLimit(t.Jobs)
	err := ingest.EachCall(running, t.nativeFirst(), func(call facts.Invocation) {
		event, wanted := past.eventOf(call)
		if !wanted || !t.Matches(call.Tool) || running.Err() != nil ||
			!call.Time.IsZero() && (call.Time.Before(t.Since) || !t.Until.IsZero() && !call.Time.Before(t.Until)) {
			return
		}
		hooks.Go(func() error {
			verdict, reason, err := t.Hook.Ask(running, event)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			if t.file(result, past, call, verdict, reason); t.Progress != nil {
				t.Progress(result.Calls)
			}
			return nil
		})
	})
	if err = cmp.Or(hooks.Wait(), err); ctx.Err() == nil && err != nil {
		return nil, err
	}
	result.Interrupted, result.Gaps = ctx.Err() != nil, len(past.sidesteps)
	for _, list := range [][]report.ReplayedCall{result.NewlyRefused, result.NewlyAllowed, result.StillRefused, result.Failures} {
		slices.SortFunc(list, func(a, b report.ReplayedCall) int {
			return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ToolUseID, b.ToolUseID))
		})
	}
	return result, nil
}

// file puts a call into the lists that it belongs to.
func (t Trial) file(result *report.Replay, past history, call facts.Invocation, verdict hook.Verdict, reason string) {
	c := report.ReplayedCall{
		ToolUseID: call.ToolUseID, SessionID: call.SessionID, File: t.Display(call.File), Line: call.Line, Tool: call.Tool,
		Target: words.Clip(cmp.Or(call.Command, call.Path), 300), Verdict: verdict, Reason: words.Clip(reason, 300),
	}
	if !call.Time.IsZero() {
		c.Time = &call.Time
	}
	block := past.blocks[facts.CallID(call.MessageID, call.ToolUseID)]
	if block != nil {
		c.Cause = block.Cause
	}
	result.Calls++
	switch refuses := verdict == hook.Denies || verdict == hook.Asks; {
	case refuses && block != nil:
		result.StillRefused = append(result.StillRefused, c)
	case refuses:
		c.Cause, c.Sidestep = past.sidesteps[call.ToolUseID]
		delete(past.sidesteps, call.ToolUseID)
		result.NewlyRefused = append(result.NewlyRefused, c)
	case block != nil && (block.Guard == policy.Hook || block.Guard == policy.Unknown) && t.IsOwn(block):
		result.NewlyAllowed = append(result.NewlyAllowed, c)
	}
	if verdict == hook.Fails {
		result.Failures = append(result.Failures, c)
	}
}

// nativeFirst orders the files so that of a call's copies the one with most to tell comes
// first, and a main thread before its subagents.
func (t Trial) nativeFirst() []ingest.Source {
	ranks := map[string]int{}
	for _, thread := range t.Threads {
		rank := 1
		if thread.Format != facts.FormatStream {
			if rank = 2; thread.AgentID == "" {
				rank = 3
			}
		}
		path, _, _ := strings.Cut(thread.Path, "!/") // an archive
		ranks[thread.Path], ranks[path] = max(ranks[thread.Path], rank), max(ranks[path], rank)
	}
	sources := slices.DeleteFunc(slices.Clone(t.Sources), func(s ingest.Source) bool { return ranks[s.Path] == 0 })
	slices.SortStableFunc(sources, func(a, b ingest.Source) int { return ranks[b.Path] - ranks[a.Path] })
	return sources
}
