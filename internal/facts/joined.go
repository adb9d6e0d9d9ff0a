package facts

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// This file has the facts as the store hands them back, joined with their neighbours.

// ThreadCopy is one copy of a thread in scope, with its file. Its Project is that of its session.
type ThreadCopy struct {
	Thread
	FileID     int64  `db:"file_id"`
	Path       string `db:"path"`
	Generation int    `db:"generation"`
	Format     Format `db:"format"`
	Incomplete bool   `db:"incomplete"` // the file ends in half a line
	Rank       int    `db:"rank"`       // of its session: 1 is the latest, 0 one that only warmed up
	Extractor  int    `db:"extractor"`
	Origin     string `db:"origin"`
	AgentType  string `db:"agent_type"` // of a subagent, where that was asked for
}

// Exchange is a call with its result, if it has one.
type Exchange struct {
	Call
	Answered   bool      `db:"answered"`
	Failed     bool      `db:"is_error"`
	ResultSize int       `db:"result_size"`
	ResultType string    `db:"result_type"` // see Result.FrontType
	ResultTime time.Time `db:"result_time"`
	ErrorText  string    `db:"error_text"` // of a command that exited with an error
	Paths      string    `db:"paths"`
	AgentID    string    `db:"agent_id"`
	Witness              // Noticed also has the files of the call's Modified events
}

// Failure is an error result. Tool and MessageID are empty if no file has its call.
type Failure struct {
	Error
	Listed      bool   `db:"listed"`       // stream-json said that it was denied
	Streamed    bool   `db:"streamed"`     // a stream has an error of this ToolUseID
	ByHook      bool   `db:"by_hook"`      // a record beside it says that a PreToolUse hook refused the call
	HookCommand string `db:"hook_command"` // of that hook, where the record names it
}

// Activity is what happened in some threads.
type Activity struct {
	Turns   []Turn
	Calls   []Exchange
	Events  []Event
	Orphans []Result  // the results that came before any call of theirs
	Hooks   []HookRun // those that are only known to have started
}

// Sort puts s in thread and file order.
func (s *Activity) Sort() {
	// These two go by index, since to hand such wide rows to a comparison costs more than the rest of the sort.
	sort.Slice(s.Turns, func(i, j int) bool {
		a, b := &s.Turns[i], &s.Turns[j]
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), a.Turn-b.Turn) < 0
	})
	sort.Slice(s.Calls, func(i, j int) bool {
		a, b := &s.Calls[i], &s.Calls[j]
		return cmp.Or(cmp.Compare(a.Thread, b.Thread), a.Turn-b.Turn, a.Line-b.Line, a.CallKey.Call-b.CallKey.Call) < 0
	})
	slices.SortStableFunc(s.Events, func(a, b Event) int { return cmp.Or(cmp.Compare(a.Thread, b.Thread), a.Line-b.Line) })
	slices.SortStableFunc(s.Orphans, func(a, b Result) int { return cmp.Or(cmp.Compare(a.Thread, b.Thread), a.Line-b.Line) })
	slices.SortStableFunc(s.Hooks, func(a, b HookRun) int { return cmp.Compare(a.Thread, b.Thread) })
}

// Spending is what the turns of one model used.
type Spending struct {
	Model   string `db:"model"`
	Known   bool   `db:"known"`   // these turns have usage
	Advisor bool   `db:"advisor"` // the model was only consulted, in the turns of others
	Turns   int    `db:"turns"`
	Calls   int    `db:"calls"`
	Latest  int    `db:"latest"` // the turns of the latest session
	Usage   Usage
	Billing Billing // Fast and Region hold for all of these turns, and WebSearches is their sum
}

// HookTally sums up the runs of one command for one event that went alike.
type HookTally struct {
	Event    string      `db:"event"`
	Command  string      `db:"command"`
	Outcome  HookOutcome `db:"outcome"`
	ExitCode *int        `db:"exit_code"`
	Message  string      `db:"message"`
	Flaw     HookFlaw    `db:"flaw"`
	Runs     int         `db:"runs"`
	Timed    int         `db:"timed"` // the runs whose duration is known
	Duration int         `db:"duration_ms"`
	Slowest  int         `db:"slowest_ms"`
	Timeout  int         `db:"timeout_ms"`
	First    time.Time   `db:"first_time"`
	Last     time.Time   `db:"last_time"`
}

// Of returns the part of a sorted s that belongs to some threads.
func (s *Activity) Of(threads []*ThreadCopy) (part Activity) {
	for _, t := range threads {
		part.Turns = appendOf(part.Turns, s.Turns, t.ID, func(r *Turn) ThreadID { return r.Thread })
		part.Calls = appendOf(part.Calls, s.Calls, t.ID, func(r *Exchange) ThreadID { return r.Thread })
		part.Events = appendOf(part.Events, s.Events, t.ID, func(r *Event) ThreadID { return r.Thread })
		part.Orphans = appendOf(part.Orphans, s.Orphans, t.ID, func(r *Result) ThreadID { return r.Thread })
		part.Hooks = appendOf(part.Hooks, s.Hooks, t.ID, func(r *HookRun) ThreadID { return r.Thread })
	}
	return part
}

func appendOf[T any](to, rows []T, id ThreadID, threadOf func(*T) ThreadID) []T {
	first := sort.Search(len(rows), func(i int) bool { return threadOf(&rows[i]) >= id })
	end := sort.Search(len(rows), func(i int) bool { return threadOf(&rows[i]) > id })
	if len(to) == 0 {
		return rows[first:end:end]
	}
	return append(to, rows[first:end]...)
}
