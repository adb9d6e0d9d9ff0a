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
	"bro-audit/metrics"
	"bro-audit/metrics/policy"
)

// Trial is a hook, and the history to try it on.
type Trial struct {
	Hook    Hook
	Matches func(tool string) bool
	Jobs    int

	Sources      []ingest.Source
	Threads      []facts.Copy // in scope
	Report       *metrics.Report
	Since, Until time.Time
	IsOwn        func(*metrics.Block) bool // whether the hook is to replace the one that refused it
	Display      func(path string) string
	Progress     func(tried int) // may be nil
}

// Result is what a hook would change.
type Result struct {
	Schema       int    `json:"schema"`
	Calls        int    `json:"calls"`
	Interrupted  bool   `json:"interrupted"` // so not every call was tried
	NewlyRefused []Call `json:"newly_refused"`
	NewlyAllowed []Call `json:"newly_allowed"`
	StillRefused []Call `json:"still_refused"`
	Failures     []Call `json:"failures"`
	// Gaps counts the sidesteps in scope that the hook does not refuse, or is not run for.
	Gaps int `json:"sidesteps_left"`
}

// Call is a past call, and the hook's answer to it.
type Call struct {
	ToolUseID string       `json:"tool_use_id"`
	SessionID string       `json:"session_id"`
	File      string       `json:"file"`
	Line      int          `json:"line"`
	Time      *time.Time   `json:"time"`
	Tool      string       `json:"tool"`
	Target    string       `json:"target"` // its command or its path
	Verdict   hook.Verdict `json:"answer"`
	Reason    string       `json:"reason"`
	Cause     string       `json:"cause,omitempty"` // that refused it then, or that it went around
	Sidestep  bool         `json:"sidestep"`
}

// Run tries the hook on each call once. When ctx is done, it returns what it has.
func (t Trial) Run(ctx context.Context) (*Result, error) {
	past, result := t.history(), &Result{Schema: 1, NewlyRefused: []Call{}, NewlyAllowed: []Call{}, StillRefused: []Call{}, Failures: []Call{}}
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
	for _, list := range [][]Call{result.NewlyRefused, result.NewlyAllowed, result.StillRefused, result.Failures} {
		slices.SortFunc(list, func(a, b Call) int {
			return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.ToolUseID, b.ToolUseID))
		})
	}
	return result, nil
}

// file puts a call into the lists that it belongs to.
func (t Trial) file(result *Result, past history, call facts.Invocation, verdict hook.Verdict, reason string) {
	c := Call{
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
