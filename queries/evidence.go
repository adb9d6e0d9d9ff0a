package queries

import (
	"context"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/queries/internal/duck"
)

// This file has the questions of the rules that judge sessions with no block too.

// BrokeOff is the ending of a native transcript that stops in the middle of the work, and does not say why.
const BrokeOff facts.RunEnding = "broke_off"

// lastWords are the tools with which an agent can end its run, so that no response follows.
var lastWords = append(call.Tools(call.Answer), "ScheduleWakeup")

// RunEnding is how one copy of a main thread says that a run ended.
type RunEnding struct {
	Thread    facts.ThreadID  `db:"thread_id"`
	SessionID string          `db:"session_id"`
	Line      int             `db:"line"`
	Time      time.Time       `db:"time"`
	Ending    facts.RunEnding `db:"ending"`
	WentOn    bool            `db:"went_on"` // the session has later turns, in any copy
}

// RunEndings lists how the last run of each session in scope ended, and the earlier runs that ended badly.
func (s *Store) RunEndings(ctx context.Context) ([]RunEnding, error) {
	return all[RunEnding](ctx, s, sql("run_endings"),
		duck.Text("broke_off", string(BrokeOff)), duck.Texts("last_words", lastWords))
}

// DeadServerCall is a call to an MCP server that had failed to start.
type DeadServerCall struct {
	facts.Call
	SessionID string `db:"session_id"`
	Sure      bool   `db:"sure"` // if not, the transcript shows only that the tool was missing
}

// DeadServerCalls lists those in scope, oldest first. A server that worked later in its session has none.
func (s *Store) DeadServerCalls(ctx context.Context) ([]DeadServerCall, error) {
	return all[DeadServerCall](ctx, s, sql("dead_server_calls"))
}

// FailedHook is a PreToolUse hook that gave no verdict on a call.
type FailedHook struct {
	facts.CallKey
	ExitCode int            `db:"exit_code"`
	Command  string         `db:"command"`
	Message  string         `db:"message"`
	Flaw     facts.HookFlaw `db:"flaw"`
}

// FailedHooks lists those in scope.
func (s *Store) FailedHooks(ctx context.Context) ([]FailedHook, error) {
	return all[FailedHook](ctx, s, sql("failed_hooks"))
}

// SessionCall is a call in scope, with its session.
type SessionCall struct {
	facts.Exchange
	SessionID string `db:"session_id"`
	Project   string `db:"project"`
}

// Successes visits the calls in scope that ran without an error, of the tools that match any of the globs.
// They have nothing else of their results, and each is good until visit returns.
func (s *Store) Successes(ctx context.Context, tools []string, visit func(*SessionCall)) error {
	return each(ctx, s, sql("successes"), visit, duck.Texts("tools", tools))
}

// Clues are regular expressions that a call fits if it may have to do with a switch.
type Clues struct {
	Texts  string // for a command, a path, or the outline of a written text
	Inputs string // for the other inputs of a command, as JSON
}

// CluedCalls visits the calls in scope that fit some clues. They have nothing of their results, and each is good until visit returns.
func (s *Store) CluedCalls(ctx context.Context, clues Clues, visit func(*SessionCall)) error {
	return each(ctx, s, sql("clued_calls"), visit, duck.Text("texts", clues.Texts), duck.Text("inputs", clues.Inputs))
}

// CallsOf visits the calls of some sessions that have a command or a path: a session at a time, in order
// of time, and a native transcript before its stream. Each is good until visit returns.
func (s *Store) CallsOf(ctx context.Context, sessions []string, visit func(*SessionCall)) error {
	return each(ctx, s, including("calls_of", "exchanges"), visit, duck.Texts("sessions", sessions))
}

// SessionPrompt is a prompt, with its session.
type SessionPrompt struct {
	facts.Event
	SessionID string `db:"session_id"`
}

// PromptsOf visits the prompts of some sessions that came from a person or may have, oldest first.
func (s *Store) PromptsOf(ctx context.Context, sessions []string, visit func(*SessionPrompt)) error {
	return each(ctx, s, including("prompts_of", "told_events"), visit, duck.Texts("sessions", sessions))
}
