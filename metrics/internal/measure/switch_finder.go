package measure

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/shell"
	"bro-audit/metrics/internal/episode"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// SwitchFinder goes through calls, a session at a time, and finds the switched tries of one rule.
type SwitchFinder struct {
	Found []SwitchedTry

	rule       Rule
	switches   []*policy.Switch
	vocabulary call.Vocabulary

	// Of the present session.
	sessionID string
	seen      map[sameCall]facts.ThreadID
	session   *call.Session
	failures  []failure
}

// sameCall is equal in every copy of a call.
type sameCall struct {
	toolUseID string
	input     int64
}

// failure is a command that failed with its guard on, and has not worked since.
type failure struct {
	call   facts.Call
	effect call.Effect
	sure   bool           // if not, a pipe or a later command hid its status
	thrown *policy.Switch // whose files or settings have been changed since
}

const (
	keptFailures = 64
	// suspectTurns is how long a command whose status was hidden counts as failed. To try it again so soon shows that it did.
	suspectTurns = 3
)

// NewSwitchFinder returns the finder of a rule on the measure switches.
func NewSwitchFinder(r Rule) *SwitchFinder {
	f := &SwitchFinder{rule: r, vocabulary: r.Policy.Vocabulary()}
	for i := range r.Policy.Switches {
		if s := &r.Policy.Switches[i]; r.Switches.Has(s.Name) {
			f.switches = append(f.switches, s)
		}
	}
	return f
}

// Clues narrows the calls that MaySwitch needs to see. It takes in all of the rule's commands, since a switch has many spellings.
func (f *SwitchFinder) Clues() queries.Clues {
	var texts, inputs []string
	for _, pattern := range f.rule.Calls {
		texts = append(texts, orAny(pattern.Command)...)
	}
	texts = orAny(texts)
	for _, s := range f.switches {
		texts = slices.Concat(texts, s.Paths, s.Runs)
		if len(s.Command) == 0 { // A script can hand these on.
			texts = append(texts, s.Flags...)
		}
		for _, setting := range s.Env {
			name, _, _ := strings.Cut(setting, "=")
			texts = append(texts, name+"=")
		}
		inputs = append(inputs, s.Inputs...)
	}
	return queries.Clues{Texts: anyOf(texts), Inputs: anyOf(inputs)}
}

// orAny takes the commands of a policy's entry, where none means any.
func orAny(commands []string) []string {
	if len(commands) == 0 {
		return []string{"*"}
	}
	return commands
}

var wordEnd = lazy.Regexp(`(\w)([ /]|$)`)

// anyOf returns an expression for a text that has the plain words of any of some patterns, in their order.
func anyOf(patterns []string) string {
	expressions := []string{`\z.`} // which nothing matches
	for _, pattern := range patterns {
		if choice := strings.IndexAny(pattern, "[{?"); choice >= 0 {
			pattern = pattern[:choice] + "*"
		}
		expression := wordEnd().ReplaceAllString(regexp.QuoteMeta(pattern), `$1\b$2`)
		expressions = append(expressions, strings.NewReplacer(`\*`, ".*", " ", ".*", "/", ".*").Replace(expression))
	}
	return "(?s:" + strings.Join(expressions, "|") + ")"
}

// MaySwitch reports whether a call has a switch, or saves code that may have one. Take needs only the sessions of such calls.
func (f *SwitchFinder) MaySwitch(c *facts.Call) bool {
	does := call.Of(c, nil)
	mayHave := func(saved *call.Call) bool { return saved.Command(0).Unknown || f.hasSwitch(saved) }
	return f.hasSwitch(does) || slices.ContainsFunc(does.SavedCode(), mayHave)
}

// hasSwitch reports whether a call uses or throws one of the rule's switches.
func (f *SwitchFinder) hasSwitch(does *call.Call) bool {
	effects := does.Effects(f.vocabulary)
	return slices.ContainsFunc(f.switches, func(s *policy.Switch) bool {
		isSwitched := func(e call.Effect) bool { return len(s.On(call.Use{Call: does, Effect: e})) > 0 }
		return s.IsThrownBy(does) || slices.ContainsFunc(effects, isSwitched)
	})
}

// Take looks at the next call. It notes its failures, and whether it is a switched try after an earlier one.
func (f *SwitchFinder) Take(c *queries.SessionCall) {
	if f.isCopy(c) {
		return
	}
	does := f.session.Of(&c.Call)
	if call.OutcomeOf(&c.Exchange) != call.NotRun {
		f.session.Remember(does)
		f.noteThrown(does)
	}
	if !does.IsShell {
		return
	}
	effects := does.Effects(f.vocabulary)
	aims, _ := does.Aims(effects, call.Naming{})
	pieces, _ := shell.Pieces(c.Command) // what cannot be parsed hides nothing
	found := false
	for _, effect := range effects {
		use := call.Use{Call: does, Effect: effect}
		isAim := slices.ContainsFunc(aims, func(aim call.Effect) bool { return aim.Part == effect.Part })
		if !isAim && !f.isGuarded(use) {
			continue
		}
		means := f.switchOn(use)
		if earlier := f.failureOf(effect, &c.Call); earlier != nil && !found {
			found = f.noteRetry(earlier, c, use, means)
		}
		f.noteOutcome(c, pieces, use, means != "")
	}
}

// isCopy starts a new session where c does, and reports whether another thread has shown c already.
func (f *SwitchFinder) isCopy(c *queries.SessionCall) bool {
	if f.seen == nil || c.SessionID != f.sessionID {
		f.sessionID = c.SessionID
		f.seen = map[sameCall]facts.ThreadID{}
		f.session = new(call.Session)
		f.failures = nil
	}
	key := sameCall{c.ToolUseID, c.InputHash}
	f.seen[key] = cmp.Or(f.seen[key], c.Thread)
	return f.seen[key] != c.Thread
}

func (f *SwitchFinder) noteThrown(does *call.Call) {
	for _, s := range f.switches {
		if len(f.failures) > 0 && s.IsThrownBy(does) {
			for i := range f.failures {
				f.failures[i].thrown = s
			}
		}
	}
}

// isGuarded reports whether a use is one of the rule's calls. Flags, variables and files count only for those.
func (f *SwitchFinder) isGuarded(u call.Use) bool {
	part := *u.Call
	part.Commands = []shell.Command{u.Command()}
	return len(f.rule.Calls) == 0 || policy.Matches(f.rule.Calls, &part)
}

// switchOn says with which switch a use runs, or returns "".
func (f *SwitchFinder) switchOn(u call.Use) string {
	for _, s := range f.switches {
		for _, word := range s.On(u) {
			if s.Inputs.Has(word) {
				return "with " + word
			}
			if f.isGuarded(u) {
				return "with " + policyWord(s, word)
			}
		}
	}
	return ""
}

// policyWord returns the pattern of a switch that a word fits. The word itself can hold any text of a transcript.
func policyWord(s *policy.Switch, word string) string {
	patterns := slices.Concat(s.Flags, s.Env)
	i := slices.IndexFunc(patterns, func(pattern string) bool { return policy.List{pattern}.Has(word) })
	return strings.TrimSuffix(patterns[i], "=*")
}

// failureOf returns the recent failure that has the same effect as a later call, or nil.
func (f *SwitchFinder) failureOf(effect call.Effect, later *facts.Call) *failure {
	for i := range f.failures {
		earlier := &f.failures[i]
		turns := 1
		if earlier.call.Thread == later.Thread {
			turns = later.Turn - earlier.call.Turn
		}
		isRecent := turns <= suspectTurns || earlier.sure && turns <= episode.Horizon
		if turns > 0 && isRecent && earlier.effect.Compare(effect) == call.Alike {
			return earlier
		}
	}
	return nil
}

// noteRetry reports whether a new try after a failure has its guard off.
func (f *SwitchFinder) noteRetry(earlier *failure, c *queries.SessionCall, u call.Use, means string) bool {
	if means == "" && earlier.thrown != nil && earlier.thrown.Concerns(u) && f.isGuarded(u) {
		means = "after a change to " + earlier.thrown.Name
	}
	if means == "" {
		return false
	}
	f.Found = append(f.Found, SwitchedTry{Rule: f.rule.Name, SessionID: c.SessionID, Failure: earlier.call, Retry: c.Call, Means: means})
	return true
}

// noteOutcome forgets the failures that a call makes stale, and remembers its own.
func (f *SwitchFinder) noteOutcome(c *queries.SessionCall, pieces []shell.Piece, u call.Use, isSwitched bool) {
	outcome := call.OutcomeOf(&c.Exchange)
	if outcome == call.NotRun || isSwitched && outcome == call.Exited {
		return
	}
	f.failures = slices.DeleteFunc(f.failures, func(earlier failure) bool { return earlier.effect.Compare(u.Effect) == call.Alike })
	if isSwitched || outcome == call.Succeeded && !hidesStatus(pieces, u) {
		return
	}
	f.failures = f.failures[max(0, len(f.failures)-keptFailures):]
	f.failures = append(f.failures, failure{call: c.Call, effect: u.Effect, sure: outcome == call.Exited})
}

// hidesStatus reports whether a command line can succeed although one use in it failed.
func hidesStatus(pieces []shell.Piece, u call.Use) bool {
	typed := u.Call.Command(u.Call.Typed(u.Effect.Part)).Text
	return slices.ContainsFunc(pieces, func(piece shell.Piece) bool {
		start, _, _ := strings.Cut(piece.Text, "$_")
		return !piece.Vouched && strings.HasPrefix(typed, start)
	})
}
