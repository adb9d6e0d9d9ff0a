package block

import (
	"strings"

	"bro-audit/internal/facts"
	"bro-audit/internal/lazy"
	"bro-audit/internal/words"
	"bro-audit/metrics/internal/policy"
)

// Refusal is a call that came back as an error, in every file that has it. Copies
// differ in what they show: a stream lists denials that a native file does not mark.
type Refusal struct {
	ID       string
	Copies   []*facts.Failure
	Guard    *policy.Guard  // nil if none claims it
	Evidence *facts.Failure // the copy that shows which
}

// IsGuards reports whether g, which may be nil, makes an error a block.
func IsGuards(g *policy.Guard) bool { return g != nil && g.Kind != policy.None }

// Classify returns the guard that claims one copy of an error, or nil.
func Classify(p *policy.Policy, e *facts.Failure) *policy.Guard { return p.Classify(refusalOf(e)) }

func refusalOf(e *facts.Failure) policy.Refusal {
	return policy.Refusal{Tool: e.Tool, Version: e.Version, Text: e.Text, Denial: e.Denial, Listed: e.Listed}
}

// Add takes another copy, and the guard that claims that. Of equals, the first stays.
func (r *Refusal) Add(e *facts.Failure, g *policy.Guard) {
	if r.Copies = append(r.Copies, e); r.Evidence == nil || strength(g) > strength(r.Guard) {
		r.ID, r.Guard, r.Evidence = facts.CallID(e.MessageID, e.ToolUseID), g, e
	}
}

func strength(g *policy.Guard) int {
	switch {
	case g == nil:
		return 0
	case g.Kind == policy.None:
		return 1
	case g.Kind == policy.Unknown:
		return 2
	}
	return 3
}

// Why says what shows r to be its guard's, without quoting its text.
func (r *Refusal) Why() string { return r.Guard.Evidence(refusalOf(r.Evidence)) }

// Directions returns the next_action and doc of a refusal. A hook's words may
// come before the object that has them.
func Directions(text string) (nextAction, doc string) {
	if !strings.Contains(text, `"next_action"`) && !strings.Contains(text, `"doc"`) {
		return "", ""
	}
	for tries := 0; tries < 16 && strings.Contains(text, "{"); tries, text = tries+1, text[1:] {
		text = text[strings.IndexByte(text, '{'):]
		if fields := policy.Fields(text); len(fields) > 0 {
			return words.Clip(fields["next_action"], 100), words.Clip(fields["doc"], 100)
		}
	}
	return "", ""
}

var dontAsk = lazy.Regexp(`^Permission to use \S+ has been (auto-)?denied[^.]*(don't ask|dontAsk) mode`)

// IsUnasked reports whether the call was refused only because nobody was there to ask.
func (r *Refusal) IsUnasked() bool {
	return r.Guard.Kind == policy.Approval ||
		r.Guard.Kind == policy.PermissionRule && (strings.HasPrefix(r.Evidence.Denial.Reason, "mode") || dontAsk().MatchString(r.Evidence.Text))
}
