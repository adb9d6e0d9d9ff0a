package measure

import (
	"fmt"
	"slices"
	"strings"

	"bro-audit/internal/call"
	"bro-audit/internal/facts"
	"bro-audit/internal/permission"
	"bro-audit/internal/shell"
	"bro-audit/metrics/policy"
	"bro-audit/queries"
)

// expected is whether each session made the calls that show its work to be done.
var expected = Measure{
	Unit:      Sessions,
	Criterion: func(r Rule) string { return "each session runs " + strings.Join(r.Policy.Expect, " and ") },
	Survey: func(r Rule, e Evidence) *Result {
		if e.Expected == nil {
			return nil
		}
		result := &Result{}
		for _, s := range e.Sessions {
			if !s.isRun() {
				continue
			}
			result.Judged++
			if message, inDoubt := e.Expected.shortfall(s); message != "" {
				f := s.finding(r, message)
				f.InDoubt = inDoubt
				result.Findings = append(result.Findings, f)
			}
		}
		return result
	},
}

// proof is how well a transcript shows that an expected call succeeded.
type proof uint8

const (
	unmet  proof = iota
	hidden       // the call was made, and its result does not tell how that part of it went
	met
)

// Expectations is how far each session has met the key expect.
type Expectations struct {
	texts  []string
	rules  []permission.Rule
	proofs map[string][]proof // by session id, and then one for each rule
}

// NewExpectations returns those of a policy, of which no session has met any.
func NewExpectations(p *policy.Policy) (*Expectations, error) {
	e := &Expectations{texts: p.Expect, proofs: map[string][]proof{}}
	for _, text := range p.Expect {
		rule, err := policy.ParseExpect(text)
		if err != nil {
			return nil, err
		}
		e.rules = append(e.rules, rule)
	}
	return e, nil
}

// Tools lists, as globs, the tools whose calls can meet any of e.
func (e *Expectations) Tools() (tools []string) {
	for _, rule := range e.rules {
		if rule.Tool != "Bash" && !call.IsMCP(rule.Tool) {
			return []string{"*"} // the tool may have another name, and a command can meet a rule on a path
		}
		tools = append(tools, rule.Tool+"*")
	}
	return tools
}

// Take notes a call that ran without an error.
func (e *Expectations) Take(c *queries.SessionCall) {
	proofs := e.proofs[c.SessionID]
	if proofs == nil {
		proofs = make([]proof, len(e.rules))
		e.proofs[strings.Clone(c.SessionID)] = proofs
	}
	if !slices.ContainsFunc(proofs, isShort) {
		return
	}
	whole := permission.Of(&c.Call)
	whole.Project = c.Project
	for i, rule := range e.rules {
		if proofs[i] != met && rule.Matches(whole) {
			proofs[i] = max(proofs[i], proofOf(rule, &c.Call))
		}
	}
}

func isShort(p proof) bool { return p != met }

// AreMet reports whether a session has met all of e, which may be nil.
func (e *Expectations) AreMet(sessionID string) bool {
	return e != nil && e.proofs[sessionID] != nil && !slices.ContainsFunc(e.proofs[sessionID], isShort)
}

// proofOf says what a call proves that matches a rule, and ran without an error.
func proofOf(rule permission.Rule, c *facts.Call) proof {
	if call.KindOf(c.Tool) != call.Shell || rule.Content == "" {
		return met
	}
	pieces, ok := shell.Pieces(c.Command)
	if !ok {
		return hidden
	}
	pieces = slices.DeleteFunc(pieces, func(piece shell.Piece) bool {
		return !rule.Matches(permission.Of(&facts.Call{Tool: c.Tool, Cwd: c.Cwd, Command: piece.Text}))
	})
	if len(pieces) == 0 { // the rule is about the whole line, or about a redirection
		pieces = []shell.Piece{{Vouched: true}}
	}
	inBackground := call.Of(c, nil).Input("run_in_background") == "true"
	best := unmet
	for _, piece := range pieces {
		switch {
		case isRehearsal(piece.Text) && !isRehearsal(rule.Content):
		case piece.Vouched && !inBackground:
			return met
		default:
			best = hidden
		}
	}
	return best
}

// isRehearsal reports whether a command only says what it would do, or how it is used.
func isRehearsal(text string) bool {
	return slices.ContainsFunc(shell.Analyze(text, "", nil).Commands, func(c shell.Command) bool {
		return c.DryRun || slices.Contains(c.Words, "--dry-run") || slices.Contains(c.Words, "--help")
	})
}

// shortfall says what a session lacks, or returns "".
func (e *Expectations) shortfall(s Session) (message string, inDoubt bool) {
	with := func(p proof) string {
		var texts []string
		for i, text := range e.texts {
			if proofs := e.proofs[s.ID]; proofs == nil && p == unmet || proofs != nil && proofs[i] == p {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, " or ")
	}
	switch {
	case !s.hasTurns():
		return "the transcript has no turn, so it cannot show the job's work; save the run with --output-format stream-json --verbose", true
	case with(unmet) != "":
		return fmt.Sprintf("the job did not do its work: no call of %s succeeded; check its prompt, and that the call is allowed", with(unmet)), false
	case with(hidden) != "":
		const format = "the job ran %s only where its exit status was lost, as before a pipe, || or a semicolon; have it run that command alone"
		return fmt.Sprintf(format, with(hidden)), true
	}
	return "", false
}
