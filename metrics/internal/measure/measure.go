// Package measure is the fourth stage: what a rule can look at. A rule and a block, or
// what was gathered of the whole scope, go in, and observations or findings come out.
//
// Each measure is a file, and a line in the table below.
package measure

import (
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/block"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"bro-audit/queries"
)

var table = map[policy.Measure]Measure{
	"reads":           reads,
	"reread_tokens":   rereadTokens,
	"growth_tokens":   growthTokens,
	"tokens_to_route": tokensToRoute,
	"calls":           calls,
	"retries":         retries,
	"bypasses":        bypasses,
	"episode_blocks":  episodeBlocks,
	"episode_ending":  episodeEnding,
	"episode_turns":   episodeTurns,
	"episode_seconds": episodeSeconds,
	"episode_usd":     episodeUSD,
	"dead_end":        deadEnd,
	"failed_open":     failedOpen,
	"switches":        switches,
	"finished":        finished,
	"expected":        expected,
	"direct_writes":   directWrites,
	"audit_event":     auditEvent,
	"recovery_table":  recoveryTable,
}

// Measure is something that a rule can look at. It has either Observe or Survey.
type Measure struct {
	Unit      Unit
	Keys      []string // that a rule on it can have; one that ends in ! is needed
	Criterion func(r Rule) string
	// ExcusedByExpect says that it only warns in a session that made all the calls which the policy expects.
	ExcusedByExpect bool

	// Observe looks at one block. It returns nil if the rule has nothing to judge there.
	Observe func(r Rule, s Subject) *Observation
	// Survey looks at the whole scope. It returns nil if the rule has no input.
	Survey func(r Rule, e Evidence) *Result
}

// Of returns the measure of a rule from a loaded policy.
func Of(r *policy.Rule) Measure { return table[r.Measure] }

// Keys returns the keys of every measure.
func Keys() policy.MeasureKeys {
	keys := policy.MeasureKeys{}
	for name, m := range table {
		keys[name] = m.Keys
	}
	return keys
}

// Unit is what a rule's counts are of.
type Unit string

// The units.
const (
	Blocks   Unit = "block"
	Episodes Unit = "episode"
	Calls    Unit = "call"
	Sessions Unit = "session"
	Files    Unit = "file"
)

// Rule is a rule in its policy.
type Rule struct {
	*policy.Rule
	Policy *policy.Policy
}

// Size returns the size of the rule's window.
func (r Rule) Size() int { return policy.Value(r.Within, *r.Policy.Window) }

func (r Rule) limit() int { return policy.Value(r.Max, 0) }

func (r Rule) atMost(thing string) string {
	if r.limit() == 0 {
		return "no " + thing
	}
	return "at most " + words.Count(r.limit(), thing)
}

func (r Rule) within() string { return " within " + words.Count(r.Size(), "turn") }

// Subject is a block, and its episode if it has one.
type Subject struct {
	*block.Block
	Episode *episode.Episode
}

// isFirst reports whether s carries the rules on its episode.
func (s Subject) isFirst() bool { return s.Episode != nil && s.Episode.Blocks[0] == s.Block }

// Observation is what a measure finds in one block.
type Observation struct {
	Broken    bool
	Mild      bool   // so that it is worth a warning at most
	At        int    // the index of the turn that broke it
	Undecided bool   // a figure is unknown
	Doubt     *Doubt // if the transcript neither shows nor rules out that it is broken
	State     report.WindowState
	Why       string
}

// Doubt is a call that may have broken a rule.
type Doubt struct {
	block.Step
	Link   string      // why it may have, in words that quote no transcript
	Effect call.Effect // which may have only a File
}

// Evidence is what was gathered of the whole scope.
type Evidence struct {
	Calls           int
	Sessions        []Session
	Endings         map[string][]queries.RunEnding     // by session id
	DeadServerCalls map[string]*queries.DeadServerCall // the first of each session, by its id
	Expected        *Expectations
	SwitchedTries   []SwitchedTry
	FailedHooks     []FailedHook
	ProtectedCalls  []ProtectedCall
	Skill           *Skill
	Audited         map[string]Audited // by block id; nil without an audit log
}

// Result is what a measure finds in the whole scope.
type Result struct {
	Judged   int
	Findings []Finding
	Blocks   map[string]*Observation // by block id, where the unit is Blocks
}

// Finding is something that a rule found outside any block's window.
type Finding struct {
	Level   policy.Level
	InDoubt bool   // the transcript neither shows nor rules out that the rule is broken
	Message string // which quotes no transcript

	// It is about a call, or else a line of a thread, or else a line of the skill.
	Call   *facts.Call
	Thread facts.ThreadID
	Line   int
	Time   time.Time

	Paths    []string // the protected files that the call wrote
	Repaired *bool
	Hook     string // the command of a hook that failed
	Cause    string // the name of that hook
}
