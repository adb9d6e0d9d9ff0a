package bill

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"bro-audit/internal/call"
	"bro-audit/internal/collect"
	"bro-audit/internal/facts"
	"bro-audit/internal/permission"
	"bro-audit/metrics/internal/cause"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
)

// longestPrompt is the most that one prompt is charged with. After that the person has left.
const longestPrompt = 10 * time.Minute

// Approval is a call that was approved, and what all its prompts cost.
type Approval struct {
	Asked
	Cause, Label string
	report.Charge
	Recorded int // the prompts that the CLI recorded; the others are guessed
}

// Asked is all that decides whether the CLI asks about a call.
type Asked struct {
	Call    facts.Call
	Project string
	Reason  string // that the CLI recorded
}

// Prompts charges causes with the time that a person took to approve their calls.
type Prompts struct {
	vocabulary call.Vocabulary
	approvals  map[Asked]*Approval
	lines      map[causeOnDay]*Line
}

type causeOnDay struct {
	cause string
	facts.When
}

// NewPrompts returns a Prompts that has no calls yet.
func NewPrompts(p *policy.Policy) *Prompts {
	return &Prompts{p.Vocabulary(), map[Asked]*Approval{}, map[causeOnDay]*Line{}}
}

// Add charges for one call. The order of the calls changes nothing.
func (p *Prompts) Add(row facts.Approved) {
	if call.KindOf(row.Tool) == call.Shell || call.KindOf(row.Tool).Writes() && row.Path != "" {
		row.Args = "" // A description or the text of an edit would make equal prompts differ.
	}
	asked := Asked{row.Call, row.Project, row.Reason}
	if row.Guessed && p.approvals[asked] == nil && asked.decision().Outcome == permission.Allow {
		return // The mode lets such a call run, so it was slow for another reason.
	}
	approval := collect.At(p.approvals, asked)
	if approval.Count == 0 {
		*approval = Approval{Asked: asked, Cause: p.causeOf(asked), Label: cause.CallLabel(&asked.Call)}
	}
	charge := promptCharge(row)
	approval.Charge = approval.Plus(charge)
	if !row.Guessed {
		approval.Recorded++
	}
	l := collect.At(p.lines, causeOnDay{approval.Cause, row.When})
	*l = Line{Kind: report.BillPrompts, Name: approval.Cause, When: row.When, Charge: l.Plus(charge)}
}

// promptCharge returns the charge for one prompt. Where the call's start is not recorded, its
// wait can be told only for a file tool, which takes no time of its own.
func promptCharge(row facts.Approved) report.Charge {
	kind := call.KindOf(row.Tool)
	isInstant := !call.IsMCP(row.Tool) && (kind.Writes() || kind == call.Reader || kind == call.Searcher || kind == call.Lister)
	if row.Waited == nil || row.ToResult && !isInstant {
		return report.Charge{Count: 1}
	}
	waited := min(max(0, *row.Waited), int(longestPrompt.Milliseconds()))
	return report.Charge{Count: 1, Seconds: seconds(waited), Estimated: row.ToResult || row.Guessed}
}

// decision returns what the CLI does with the call where no rule matches it.
func (a Asked) decision() permission.Decision {
	c := permission.Of(&a.Call)
	c.Project = cmp.Or(a.Project, c.Project)
	return permission.Settings{}.Decide(c, cmp.Or(permission.Mode(a.Call.Mode), permission.Default))
}

// causeOf returns the cause that the call would have had if nobody had been there to approve it.
func (p *Prompts) causeOf(a Asked) string {
	var lacking []string
	for _, part := range a.decision().Lacking {
		lacking = append(lacking, part.Text)
	}
	does := call.Of(&a.Call, nil)
	aims, _ := does.Aims(does.Effects(p.vocabulary), call.Naming{Quoted: strings.Join(lacking, ", ")})
	return cause.OfCall(does, aims[0].Part, true)
}

// Approvals lists the calls, those that were approved most often first.
func (p *Prompts) Approvals() []Approval {
	return collect.Sorted(p.approvals, func(a, b Approval) int {
		x, y := &a.Call, &b.Call
		return cmp.Or(b.Count-a.Count, slices.Compare(
			[]string{x.Tool, x.Command, x.Path, x.Args, x.Cwd, x.Mode, a.Project, a.Reason},
			[]string{y.Tool, y.Command, y.Path, y.Args, y.Cwd, y.Mode, b.Project, b.Reason}))
	})
}

// Lines returns the charges. A cause's label is that of its commonest call.
func (p *Prompts) Lines() []Line {
	labels := map[string]string{}
	for _, a := range p.Approvals() {
		labels[a.Cause] = cmp.Or(labels[a.Cause], a.Label)
	}
	lines := make([]Line, 0, len(p.lines))
	for _, l := range p.lines {
		l.Label = labels[l.Name]
		lines = append(lines, *l)
	}
	return lines
}
