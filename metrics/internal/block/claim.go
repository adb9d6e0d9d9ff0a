package block

import (
	"bro-audit/internal/facts"
	"bro-audit/metrics/internal/refusal"
	"bro-audit/metrics/policy"
)

// Claim is a call that came back as an error, in every file that has it, and the guard that claims it.
// Copies differ in what they show: a stream lists denials that a native file does not mark.
type Claim struct {
	ID      string
	Copies  []*facts.Failure
	Guard   *policy.Guard    // nil if none claims it
	Refusal *refusal.Refusal // of the copy that shows which
}

// Claims groups the copies of each error, and finds the guard that claims it. Of copies that show as much, the first counts.
func Claims(p *policy.Policy, errs []*facts.Failure) (claims []*Claim) {
	byID := map[[2]string]*Claim{}
	for _, e := range errs {
		id := [2]string{e.MessageID, e.ToolUseID}
		c := byID[id]
		if c == nil {
			c = &Claim{ID: facts.CallID(e.MessageID, e.ToolUseID)}
			byID[id] = c
			claims = append(claims, c)
		}
		c.Copies = append(c.Copies, e)
		r := refusal.Parse(e)
		if g := p.Classify(r); c.Refusal == nil || strength(g) > strength(c.Guard) {
			c.Guard, c.Refusal = g, r
		}
	}
	return claims
}

// strength ranks what the copies of an error can show: nothing, that it is no block, that it is one, and whose.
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

// Why says what shows the error to be its guard's, without quoting its text.
func (c *Claim) Why() string { return c.Guard.Evidence(c.Refusal) }

// IsUnasked reports whether the call was refused only because nobody was there to ask.
func (c *Claim) IsUnasked() bool {
	return c.Guard.Kind == policy.Approval || c.Guard.Kind == policy.PermissionRule && c.Refusal.ByMode
}

// IsUndecided reports whether nothing was decided against the call: nobody was there to ask, or the classifier was down.
func (c *Claim) IsUndecided() bool { return c.Guard.Kind.IsUndecided() || c.IsUnasked() }
